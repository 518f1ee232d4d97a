#include "image/jpeg/scan.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/assert.hpp"
#include "image/instruction_sets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/jpeg/scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if HWY_TARGET == HWY_AVX2 || HWY_ARCH_ARM_A64
HWY_BEFORE_NAMESPACE();
namespace spool::image::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::int32_t;
using std::size_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

constexpr size_t lanes = HWY_TARGET == HWY_AVX2 ? 8 : 4;
constexpr hn::FixedTag<int32_t, lanes> as_ints;
constexpr hn::Repartition<uint8_t, decltype(as_ints)> as_bytes;
constexpr hn::Repartition<uint64_t, decltype(as_ints)> as_pairs;
constexpr hn::Rebind<float, decltype(as_ints)> as_floats;
using Row = hn::Vec<decltype(as_ints)>;
// A block of 8 by 8 is cut into upright strips, as wide as a vector.
constexpr size_t strips = 8 / lanes;
using Strip = Row[8];
using Block = Strip[strips];

// Coefficients are written along the block's diagonals, up and down in turn.
struct Zigzag {
  constexpr Zigzag() {
    size_t next = 0;
    for (size_t diagonal = 0; diagonal < 15; ++diagonal) {
      for (size_t i = 0; i <= diagonal; ++i) {
        const size_t x = diagonal % 2 == 0 ? i : diagonal - i;
        const size_t y = diagonal - x;
        if (x >= 8 || y >= 8) continue;
        for (size_t zeros = 0; zeros < 256; ++zeros) {
          if ((zeros >> x & 1U) == 0) others[y][zeros] |= uint64_t{1} << next;
        }
        index[next++] = static_cast<uint8_t>(8 * y + x);
      }
    }
  }
  uint8_t index[64]{};
  uint64_t others[8][256]{};  // From a row's zeros, as bits, to the places of its other values.
};
constexpr Zigzag zigzag;

// A value is written as its number of bits, which is part of a symbol, and then those bits.
struct Magnitudes {
  static constexpr int32_t most = 2047;
  constexpr Magnitudes() {
    for (int32_t value = -most; value <= most; ++value) {
      const auto size =
          static_cast<uint32_t>(std::bit_width(static_cast<uint32_t>(value < 0 ? -value : value)));
      const uint32_t bits = static_cast<uint32_t>(value < 0 ? value - 1 : value) % (1U << size);
      bits_and_size[value + most] = static_cast<std::uint16_t>(bits << 4U | size);
    }
  }
  std::uint16_t bits_and_size[2 * most + 1]{};
};
constexpr Magnitudes magnitudes;

// It stores eight bytes at a time, so it needs that much spare room.
struct BitWriter {
  /// From 1 to 32 bits.
  HWY_INLINE void put(uint32_t bits, uint32_t length) {
    pending = pending << length | bits;
    count += length;
    const uint64_t bytes = __builtin_bswap64(pending << (64 - count));
    std::memcpy(at, &bytes, sizeof bytes);
    at += count / 8;
    count %= 8;
  }

  HWY_INLINE void put(JpegTables::Code code) { put(code.bits, code.length); }

  HWY_INLINE void put_value(const JpegTables::Code* codes, int32_t value) {
    const uint32_t entry = magnitudes.bits_and_size[value + Magnitudes::most];
    const uint32_t size = entry % 16;
    put(uint32_t{codes[size].bits} << size | entry / 16, codes[size].length + size);
  }

  uint8_t* at = nullptr;
  uint64_t pending = 0;
  uint32_t count = 0;
};

HWY_INLINE Row times(Row row, int32_t factor) { return hn::Mul(row, hn::Set(as_ints, factor)); }
HWY_INLINE Row plus(Row row, int32_t term) { return hn::Add(row, hn::Set(as_ints, term)); }
HWY_INLINE bool is_all(Row row, int32_t value) {
  return hn::AllTrue(as_ints, hn::Eq(row, hn::Set(as_ints, value)));
}

// Each square of 4 by 4 in its place.
HWY_INLINE void transpose_squares(const Strip& strip, Strip& quads) {
#pragma GCC unroll 4
  for (size_t i = 0; i < 4; ++i) {
    const Row* rows = &strip[i / 2 * 4];
    const auto pair = [&](Row a, Row b) HWY_ATTR {
      return hn::BitCast(as_pairs, i % 2 == 0 ? hn::InterleaveLower(as_ints, a, b)
                                              : hn::InterleaveUpper(as_ints, a, b));
    };
    const auto upper = pair(rows[0], rows[1]);
    const auto lower = pair(rows[2], rows[3]);
    quads[2 * i] = hn::BitCast(as_ints, hn::InterleaveLower(as_pairs, upper, lower));
    quads[2 * i + 1] = hn::BitCast(as_ints, hn::InterleaveUpper(as_pairs, upper, lower));
  }
}

HWY_INLINE void transpose(Block& block) {
  Block quads;
#pragma GCC unroll 2
  for (size_t s = 0; s < strips; ++s) transpose_squares(block[s], quads[s]);
#pragma GCC unroll 4
  for (size_t i = 0; i < 4; ++i) {
#if HWY_TARGET == HWY_AVX2
    block[0][i] = hn::ConcatLowerLower(as_ints, quads[0][i + 4], quads[0][i]);
    block[0][i + 4] = hn::ConcatUpperUpper(as_ints, quads[0][i + 4], quads[0][i]);
#else
    block[0][i] = quads[0][i];
    block[0][i + 4] = quads[1][i];
    block[1][i] = quads[0][i + 4];
    block[1][i + 4] = quads[1][i + 4];
#endif
  }
}

// The DCT of Loeffler, Ligtenberg and Moschytz in each lane. Its constants have 13 binary places,
// of which `dropped` are rounded away. Both are as in libjpeg's accurate DCT, or bytes would
// differ.
template <int dropped>
HWY_INLINE void transform_lanes(Strip& v) {
  const auto finish = [](Row row) HWY_ATTR {
    return hn::ShiftRight<dropped>(plus(row, 1 << (dropped - 1)));
  };
  Row sum[4];
  Row gap[4];
#pragma GCC unroll 4
  for (size_t i = 0; i < 4; ++i) {
    sum[i] = hn::Add(v[i], v[7 - i]);
    gap[i] = hn::Sub(v[i], v[7 - i]);
  }
  const Row outer = hn::Add(sum[0], sum[3]);
  const Row inner = hn::Add(sum[1], sum[2]);
  v[0] = finish(hn::ShiftLeft<13>(hn::Add(outer, inner)));
  v[4] = finish(hn::ShiftLeft<13>(hn::Sub(outer, inner)));
  const Row outer_gap = hn::Sub(sum[0], sum[3]);
  const Row inner_gap = hn::Sub(sum[1], sum[2]);
  const Row turned = times(hn::Add(outer_gap, inner_gap), 4433);
  v[2] = finish(hn::Add(turned, times(outer_gap, 6270)));
  v[6] = finish(hn::Sub(turned, times(inner_gap, 15137)));

  const Row evens = hn::Add(gap[0], gap[2]);
  const Row odds = hn::Add(gap[1], gap[3]);
  const Row shared = times(hn::Add(evens, odds), 9633);
  const Row for_evens = hn::Sub(shared, times(evens, 3196));
  const Row for_odds = hn::Sub(shared, times(odds, 16069));
  const Row ends = times(hn::Add(gap[0], gap[3]), 7373);
  const Row middles = times(hn::Add(gap[1], gap[2]), 20995);
  v[1] = finish(hn::Add(times(gap[0], 12299), hn::Sub(for_evens, ends)));
  v[3] = finish(hn::Add(times(gap[1], 25172), hn::Sub(for_odds, middles)));
  v[5] = finish(hn::Add(times(gap[2], 16819), hn::Sub(for_evens, middles)));
  v[7] = finish(hn::Add(times(gap[3], 2446), hn::Sub(for_odds, ends)));
}

HWY_INLINE void transform(Block& block) {
  transpose(block);
#pragma GCC unroll 2
  for (size_t s = 0; s < strips; ++s) transform_lanes<11>(block[s]);
  transpose(block);
#pragma GCC unroll 2
  for (size_t s = 0; s < strips; ++s) transform_lanes<15>(block[s]);
}

// Writes the blocks of one of Y, Cb and Cr. Samples run from -128 to 127.
class Component {
 public:
  explicit Component(const JpegTables& tables) : tables_(tables) {
    // The DCT leaves a factor of 8. The excess rounds halves away from zero, and moves nothing
    // else.
    for (size_t i = 0; i < 64; ++i) scales_[i] = (1 + 0x1p-18F) / 8 / tables.steps[i];
  }

  /// A block that lies outside the picture.
  HWY_INLINE void put_padding(BitWriter& out) const {
    out.put(tables_.dc[0]);
    out.put(tables_.ac[0]);
  }

  HWY_INLINE void put_flat(BitWriter& out, int32_t sample) {
    const Row sum = hn::Set(as_ints, 64 * sample);
    put_dc(out, hn::GetLane(quantise(sum, 0)));
    out.put(tables_.ac[0]);
  }

  HWY_NOINLINE void put(BitWriter& writer, const Block& samples) {
    const int32_t first = hn::GetLane(samples[0][0]);
    Block block;
    Row differences = hn::Zero(as_ints);
#pragma GCC unroll 16
    for (size_t i = 0; i < 8 * strips; ++i) {
      const Row row = block[i / 8][i % 8] = samples[i / 8][i % 8];
      differences = hn::Or(differences, hn::Xor(row, hn::Set(as_ints, first)));
    }
    if (is_all(differences, 0)) return put_flat(writer, first);

    transform(block);
    alignas(32) int32_t values[64];
    uint64_t left = 0;
#pragma GCC unroll 8
    for (size_t y = 0; y < 8; ++y) {
      size_t zeros = 0;
#pragma GCC unroll 2
      for (size_t x = 0; x < 8; x += lanes) {
        const Row row = quantise(block[x / lanes][y], 8 * y + x);
        hn::StoreU(row, as_ints, values + 8 * y + x);
        uint8_t bits[8];
        hn::StoreMaskBits(as_ints, hn::Eq(row, hn::Zero(as_ints)), bits);
        zeros |= size_t{bits[0]} << x;
      }
      left |= zigzag.others[y][zeros];
    }

    BitWriter out = writer;  // A copy can live in registers.
    const JpegTables::Code* const codes = tables_.ac.data();
    put_dc(out, values[0]);
    size_t next = 1;
    for (left &= ~uint64_t{1}; left != 0; left &= left - 1) {
      const auto place = static_cast<size_t>(__builtin_ctzll(left));
      size_t zeros = place - next;
      for (; HWY_UNLIKELY(zeros >= 16); zeros -= 16) out.put(codes[0xF0]);
      out.put_value(codes + 16 * zeros, values[zigzag.index[place]]);
      next = place + 1;
    }
    if (next < 64) out.put(codes[0]);
    writer = out;
  }

 private:
  HWY_INLINE Row quantise(Row row, size_t first) const {
    return hn::NearestInt(
        hn::Mul(hn::ConvertTo(as_floats, row), hn::LoadU(as_floats, scales_ + first)));
  }

  HWY_INLINE void put_dc(BitWriter& out, int32_t dc) {
    out.put_value(tables_.dc.data(), dc - last_dc_);
    last_dc_ = dc;
  }

  const JpegTables& tables_;
  float scales_[64];
  int32_t last_dc_ = 0;
};

// A vector of pixels. JFIF's conversion, with libjpeg's 16 binary places and its rounding.
struct Colours {
  HWY_INLINE explicit Colours(Row pixels)
      : green(hn::And(hn::ShiftRight<8>(pixels), hn::Set(as_ints, 255))),
        blue_excess(hn::Sub(hn::And(pixels, hn::Set(as_ints, 255)), green)),
        red_excess(hn::Sub(hn::And(hn::ShiftRight<16>(pixels), hn::Set(as_ints, 255)), green)) {}

  HWY_INLINE Row y() const {
    const Row excess = hn::Add(times(red_excess, 19595), times(blue_excess, 7471));
    return hn::Add(green, hn::ShiftRight<16>(plus(excess, 32768 - 128 * 65536)));
  }
  HWY_INLINE Row cb() const { return chroma(blue_excess, times(red_excess, 11059)); }
  HWY_INLINE Row cr() const { return chroma(red_excess, times(blue_excess, 5329)); }
  static HWY_INLINE Row chroma(Row own, Row other) {
    return hn::ShiftRight<16>(plus(hn::Sub(hn::ShiftLeft<15>(own), other), 32767));
  }

  Row green;
  Row blue_excess;
  Row red_excess;
};

// A square of pixels that is coded together. Where it reaches out of the picture, it is a copy in
// which the edges are repeated.
struct Unit {
  HWY_INLINE Row load(size_t x, size_t y) const {
    return hn::BitCast(as_ints, hn::LoadU(as_bytes, pixels + y * stride + x * Bitmap::pixel_size));
  }

  uint8_t* pixels;
  size_t stride;
  size_t width;  // Of the part that lies in the picture.
  size_t height;
};

// Units have a side of 16 in colour, and of 8 in grey.
template <size_t side>
class UnitWriter {
 public:
  UnitWriter(const JpegTables& luma, const JpegTables& chroma)
      : y_(luma), cb_(chroma), cr_(chroma) {
    uint8_t room[32];
    BitWriter white{room};
    for (size_t block = 0; block < side * side / 64; ++block) y_.put_padding(white);
    for (size_t block = 0; side == 16 && block < 2; ++block) cb_.put_padding(white);
    white_bits_ = static_cast<uint32_t>(white.pending);
    white_length_ = static_cast<uint32_t>(white.at - room) * 8 + white.count;
    SPOOL_ASSERT(white_length_ <= 32);
  }

  void write(const Bitmap& bitmap, Buffer& file) {
    // 27 bits for each of a block's values, at the worst.
    constexpr size_t most_for_unit = size_t{6} * 64 * 27 / 8;
    Buffer bytes;
    uint8_t* const start = bytes.room((bitmap.width / side + 2) * most_for_unit);
    BitWriter out;
    for (size_t y = 0; y < bitmap.height; y += side) {
      out.at = start;
      for (size_t x = 0; x < bitmap.width; x += side) {
        put(out, {bitmap.row(y) + x * Bitmap::pixel_size, bitmap.stride(),
                  std::min(side, bitmap.width - x), std::min(side, bitmap.height - y)});
      }
      if (y + side >= bitmap.height) out.put(0x7F, 7);  // Ones fill the last byte.
      append_escaped(start, out.at, file);
    }
  }

 private:
  using Luma = Block[side / 8][side / 8];

  static HWY_INLINE Row& row_of(Luma& luma, size_t x, size_t y) {
    return luma[y / 8][x / 8][x % 8 / lanes][y % 8];
  }

  // 0xFF would start a marker, so a zero follows each.
  static void append_escaped(const uint8_t* at, const uint8_t* end, Buffer& file) {
    uint8_t* to = file.room(2 * static_cast<size_t>(end - at));
    while (at != end) {
      const auto* found =
          static_cast<const uint8_t*>(std::memchr(at, 0xFF, static_cast<size_t>(end - at)));
      const uint8_t* next = found != nullptr ? found + 1 : end;
      to = std::copy(at, next, to);
      if (found != nullptr) *to++ = 0;
      at = next;
    }
    file.resize(static_cast<size_t>(to - file.data()));
  }

  HWY_INLINE void put(BitWriter& out, const Unit& unit) {
    if (HWY_LIKELY(unit.width == side && unit.height == side)) return put_whole(out, unit);
    constexpr size_t pixel = Bitmap::pixel_size;
    uint8_t copy[side][side * pixel];
    for (size_t y = 0; y < side; ++y) {
      const uint8_t* row = unit.pixels + std::min(y, unit.height - 1) * unit.stride;
      for (size_t x = 0; x < side; ++x) {
        std::memcpy(&copy[y][x * pixel], row + std::min(x, unit.width - 1) * pixel, pixel);
      }
    }
    for (size_t y = 0; y < unit.height; ++y) {
      std::memset(unit.pixels + y * unit.stride, 0xFF, unit.width * pixel);
    }
    put_whole(out, {copy[0], sizeof copy[0], unit.width, unit.height});
  }

  HWY_INLINE void put_whole(BitWriter& out, const Unit& unit) {
    Row common = hn::Set(as_ints, -1);
#pragma GCC unroll 16
    for (size_t y = 0; y < side; ++y) {
      Row row = unit.load(0, y);
#pragma GCC unroll 4
      for (size_t x = lanes; x < side; x += lanes) row = hn::And(row, unit.load(x, y));
      common = hn::And(common, row);
    }
    const bool white = is_all(common, -1);
    if (white && after_white_) return out.put(white_bits_, white_length_);
    after_white_ = white;
    put_inked(out, unit);
  }

  HWY_NOINLINE void put_inked(BitWriter& out, const Unit& unit) {
    Luma luma;
    Row tints = hn::Zero(as_ints);
    for (size_t y = 0; y < side; ++y) {
#pragma GCC unroll 4
      for (size_t x = 0; x < side; x += lanes) {
        const Row pixels = unit.load(x, y);
        tints = hn::Or(tints, hn::Xor(pixels, hn::ShiftRight<8>(pixels)));
        row_of(luma, x, y) = plus(hn::And(pixels, hn::Set(as_ints, 255)), -128);
      }
    }
    const bool grey = is_all(hn::ShiftLeft<16>(tints), 0);
    Block cb;
    Block cr;
    if (!grey) convert(unit, luma, cb, cr);
    for (size_t y = 0; y < side; ++y) {
      std::memset(unit.pixels + y * unit.stride, 0xFF, side * Bitmap::pixel_size);
    }

    for (size_t y = 0; y < side; y += 8) {
      for (size_t x = 0; x < side; x += 8) {
        if (x < unit.width && y < unit.height) {
          y_.put(out, luma[y / 8][x / 8]);
        } else {
          y_.put_padding(out);
        }
      }
    }
    if (side == 8) return;
    grey ? cb_.put_flat(out, 0) : cb_.put(out, cb);
    grey ? cr_.put_flat(out, 0) : cr_.put(out, cr);
  }

  static HWY_INLINE void convert(const Unit& unit, Luma& luma, Block& cb, Block& cr) {
    // A chroma sample is the mean of four, rounded down and up in turn.
    const auto mean = [](const Row* sums) HWY_ATTR {
      const Row bias = hn::OddEven(hn::Set(as_ints, 2), hn::Set(as_ints, 1));
      return hn::ShiftRight<2>(hn::Add(hn::Add(hn::ConcatEven(as_ints, sums[1], sums[0]), bias),
                                       hn::ConcatOdd(as_ints, sums[1], sums[0])));
    };
    for (size_t y = 0; y < side; y += 2) {
      Row cb_sums[side / lanes];
      Row cr_sums[side / lanes];
#pragma GCC unroll 4
      for (size_t x = 0; x < side; x += lanes) {
        const Colours upper(unit.load(x, y));
        const Colours lower(unit.load(x, y + 1));
        row_of(luma, x, y) = upper.y();
        row_of(luma, x, y + 1) = lower.y();
        cb_sums[x / lanes] = hn::Add(upper.cb(), lower.cb());
        cr_sums[x / lanes] = hn::Add(upper.cr(), lower.cr());
      }
      if constexpr (side == 16) {
        // Below the picture, the last row of means is repeated.
        const bool inside = y == 0 || y < unit.height;
#pragma GCC unroll 2
        for (size_t s = 0; s < strips; ++s) {
          cb[s][y / 2] = inside ? mean(cb_sums + 2 * s) : cb[s][y / 2 - 1];
          cr[s][y / 2] = inside ? mean(cr_sums + 2 * s) : cr[s][y / 2 - 1];
        }
      }
    }
  }

  Component y_;
  Component cb_;
  Component cr_;
  // A white unit after another changes no DC value, so it is always these bits.
  uint32_t white_bits_;
  uint32_t white_length_;
  bool after_white_ = false;
};

}  // namespace

void write_scan(const Bitmap& bitmap, const JpegTables& luma, const JpegTables* chroma,
                Buffer& out) {
  if (chroma == nullptr) return UnitWriter<8>(luma, luma).write(bitmap, out);
  UnitWriter<16>(luma, *chroma).write(bitmap, out);
}

}  // namespace spool::image::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace spool::image {

ScanWriter scan_writer() noexcept {
#if HWY_ARCH_ARM_A64
  return HWY_STATIC_DISPATCH(write_scan);
#elif HWY_TARGETS & HWY_AVX2
  return has_avx2() ? N_AVX2::write_scan : nullptr;
#else
  return nullptr;
#endif
}

}  // namespace spool::image
#endif
