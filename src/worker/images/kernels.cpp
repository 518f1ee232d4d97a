#include "worker/images/kernels.hpp"

#include <cstring>

#include "image/instruction_sets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/images/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spool::worker::images::HWY_NAMESPACE {
#if HWY_TARGET == HWY_SCALAR
[[maybe_unused]] constexpr const Kernels* own_kernels = nullptr;
#else
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::int32_t;
using std::size_t;
using std::uint32_t;
using std::uint8_t;

constexpr size_t lanes = HWY_TARGET == HWY_AVX2 ? 8 : 4;
constexpr size_t vector_size = 4 * lanes;
constexpr hn::FixedTag<uint32_t, lanes> as_sums;
constexpr hn::Repartition<uint8_t, decltype(as_sums)> as_bytes;
constexpr hn::Rebind<uint8_t, decltype(as_sums)> as_results;
constexpr hn::Rebind<int32_t, decltype(as_sums)> as_offsets;
using Sums = hn::Vec<decltype(as_sums)>;

HWY_INLINE Sums add_weighted(Sums sums, Sums values, Sums weights) {
  return hn::Add(sums, hn::Mul(values, weights));
}

// The results of four sums, as the four bytes of each lane.
HWY_INLINE Sums pack_results(Sums first, Sums second, Sums third, Sums fourth) {
  const Sums kept = hn::Set(as_sums, 0xFF0000);
  return hn::Or(hn::Or(hn::ShiftRight<16>(first), hn::ShiftRight<8>(hn::And(second, kept))),
                hn::Or(hn::And(third, kept), hn::ShiftLeft<8>(hn::And(fourth, kept))));
}

// Sixteen bytes from each place, as far as a vector holds them.
HWY_INLINE Sums load_blocks(const uint8_t* one, [[maybe_unused]] const uint8_t* other) {
#if HWY_TARGET == HWY_AVX2
  const hn::Half<decltype(as_bytes)> as_half;
  return hn::BitCast(as_sums,
                     hn::Combine(as_bytes, hn::LoadU(as_half, other), hn::LoadU(as_half, one)));
#else
  return hn::BitCast(as_sums, hn::LoadU(as_bytes, one));
#endif
}

// Up to four taps of a pixel in each block.
template <size_t taps>
HWY_INLINE Sums weigh_colours(Sums sums, const uint8_t* one, const uint8_t* other,
                              const Sums (&picks)[4], const uint32_t* weights) {
  const Sums bytes = load_blocks(one, other);
  const Sums all = hn::LoadU(as_sums, weights);
  sums = add_weighted(sums, hn::TableLookupBytesOr0(bytes, picks[0]), hn::Broadcast<0>(all));
  if (taps == 1) return sums;
  sums = add_weighted(sums, hn::TableLookupBytesOr0(bytes, picks[1]), hn::Broadcast<1>(all));
  if (taps == 2) return sums;
  sums = add_weighted(sums, hn::TableLookupBytesOr0(bytes, picks[2]), hn::Broadcast<2>(all));
  if (taps == 3) return sums;
  return add_weighted(sums, hn::TableLookupBytesOr0(bytes, picks[3]), hn::Broadcast<3>(all));
}

// Each pixel has some full groups of four taps, if `long_taps`, and then the `last` ones.
template <size_t last, bool long_taps>
void colours_by_taps(const uint8_t* in, size_t size, bool red_first, const int32_t* firsts,
                     const uint32_t* weights, size_t taps, size_t count, uint8_t* out) {
  Sums picks[4];
  for (size_t tap = 0; tap < 4; ++tap) {
    Sums channels = hn::Iota(as_sums, 0);
    if (red_first) channels = hn::Sub(hn::Set(as_sums, 2), channels);
    channels = hn::And(channels, hn::Set(as_sums, 3));
    picks[tap] =
        hn::Add(channels, hn::Set(as_sums, static_cast<uint32_t>(0x80808000 + tap * size)));
  }
  HWY_ALIGN constexpr uint8_t by_pixel[16] = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
  const auto order = hn::LoadDup128(as_bytes, by_pixel);
  const auto weigh = [&](size_t at) HWY_ATTR {
    const uint8_t* one = in + size * static_cast<size_t>(firsts[at]);
    const uint8_t* other = in + size * static_cast<size_t>(firsts[at + 4]);
    Sums sums = hn::Zero(as_sums);
    for (size_t left = taps; long_taps && left > 4; left -= 4) {
      sums = weigh_colours<4>(sums, one, other, picks, weights);
      one += 4 * size;
      other += 4 * size;
      weights += lanes;
    }
    sums = weigh_colours<last>(sums, one, other, picks, weights);
    weights += lanes;
    return sums;
  };
  for (size_t at = 0; at < count; at += lanes) {
    const Sums first = weigh(at);
    const Sums second = weigh(at + 1);
    const Sums third = weigh(at + 2);
    const Sums channels = pack_results(first, second, third, weigh(at + 3));
    hn::StoreU(hn::TableLookupBytes(hn::BitCast(as_bytes, channels), order), as_bytes,
               out + 4 * at);
  }
}

void colours_across(const uint8_t* in, size_t size, bool red_first, const int32_t* firsts,
                    const uint32_t* weights, size_t taps, size_t count, uint8_t* out) {
  constexpr decltype(&colours_across) loops[2][4] = {
      {colours_by_taps<1, false>, colours_by_taps<2, false>, colours_by_taps<3, false>,
       colours_by_taps<4, false>},
      {colours_by_taps<1, true>, colours_by_taps<2, true>, colours_by_taps<3, true>,
       colours_by_taps<4, true>}};
  loops[taps > 4 ? 1 : 0][(taps - 1) % 4](in, size, red_first, firsts, weights, taps, count, out);
}

void grays_across(const uint8_t* in, const int32_t* firsts, const uint32_t* weights, size_t taps,
                  size_t count, uint8_t* out) {
  for (size_t at = 0; at < count; at += lanes) {
    Sums sums = hn::Zero(as_sums);
    Sums grays = sums;
    for (size_t tap = 0; tap < taps; ++tap, weights += lanes) {
      grays = tap % 4 != 0 ? hn::ShiftRight<8>(grays)
                           : hn::GatherOffset(as_sums, reinterpret_cast<const uint32_t*>(in + tap),
                                              hn::LoadU(as_offsets, firsts + at));
      sums = add_weighted(sums, hn::And(grays, hn::Set(as_sums, 255)), hn::LoadU(as_sums, weights));
    }
    hn::StoreU(hn::U8FromU32(hn::ShiftRight<16>(sums)), as_results, out + at);
  }
}

void down(const uint8_t* const* rows, const uint32_t* weights, size_t taps, size_t count,
          uint8_t* out) {
  const Sums low = hn::Set(as_sums, 255);
  for (size_t at = 0; at < count; at += vector_size) {
    const auto load = [&](size_t tap) HWY_ATTR {
      return hn::BitCast(as_sums, hn::LoadU(as_bytes, rows[tap] + at));
    };
    // The weights make a whole, so what is the same in all rows stays as it is.
    Sums result = load(0);
    Sums differences = hn::Zero(as_sums);
    for (size_t tap = 1; tap < taps; ++tap) {
      differences = hn::Or(differences, hn::Xor(result, load(tap)));
    }
    if (!hn::AllTrue(as_sums, hn::Eq(differences, hn::Zero(as_sums)))) {
      Sums first = hn::Zero(as_sums);
      Sums second = first;
      Sums third = first;
      Sums fourth = first;
      for (size_t tap = 0; tap < taps; ++tap) {
        const Sums bytes = load(tap);
        const Sums weight = hn::Set(as_sums, weights[tap]);
        first = add_weighted(first, hn::And(bytes, low), weight);
        second = add_weighted(second, hn::And(hn::ShiftRight<8>(bytes), low), weight);
        third = add_weighted(third, hn::And(hn::ShiftRight<16>(bytes), low), weight);
        fourth = add_weighted(fourth, hn::ShiftRight<24>(bytes), weight);
      }
      result = pack_results(first, second, third, fourth);
    }
    hn::StoreU(hn::BitCast(as_bytes, result), as_bytes, out + at);
  }
}

// `pixels` gives a vector of those that start at a column.
HWY_INLINE void put_opaque(size_t count, uint8_t* canvas, const auto& pixels) {
  const auto opaque = [&](size_t at) HWY_ATTR {
    return hn::BitCast(as_bytes, hn::Or(pixels(at), hn::Set(as_sums, 0xFF000000)));
  };
  size_t at = 0;
  for (; at + lanes <= count; at += lanes) hn::StoreU(opaque(at), as_bytes, canvas + 4 * at);
  uint8_t last[vector_size];
  hn::StoreU(opaque(at), as_bytes, last);
  std::memcpy(canvas + 4 * at, last, 4 * (count - at));
}

void put_grays(const uint8_t* in, size_t count, uint8_t flip, uint8_t* canvas) {
  put_opaque(count, canvas, [=](size_t at) HWY_ATTR {
    const Sums grays = hn::PromoteTo(as_sums, hn::LoadU(as_results, in + at));
    return hn::Mul(hn::Xor(grays, hn::Set(as_sums, flip)), hn::Set(as_sums, 0x010101));
  });
}

void put_colours(const uint8_t* in, size_t count, uint8_t* canvas) {
  put_opaque(count, canvas, [=](size_t at) HWY_ATTR {
    return hn::BitCast(as_sums, hn::LoadU(as_bytes, in + 4 * at));
  });
}

HWY_INLINE void blend_vector(const uint8_t* in, const uint8_t* cover, uint8_t* canvas) {
  const hn::Repartition<std::uint16_t, decltype(as_sums)> as_pairs;
  const Sums alphas = hn::PromoteTo(as_sums, hn::LoadU(as_results, cover));
  if (hn::AllTrue(as_sums, hn::Eq(alphas, hn::Zero(as_sums)))) return;
  const auto fresh = hn::BitCast(as_pairs, hn::LoadU(as_bytes, in));
  const auto old = hn::BitCast(as_pairs, hn::LoadU(as_bytes, canvas));
  const auto low = hn::Set(as_pairs, 255);
  const auto alpha = hn::BitCast(as_pairs, hn::Or(alphas, hn::ShiftLeft<16>(alphas)));
  const auto mix = [&](auto over, auto under) HWY_ATTR {
    const auto sum = hn::Add(hn::Mul(over, alpha), hn::Mul(under, hn::Sub(low, alpha)));
    // This divides by 255, and rounds down.
    return hn::ShiftRight<8>(hn::Add(hn::Add(sum, hn::ShiftRight<8>(sum)), hn::Set(as_pairs, 1)));
  };
  const auto mixed =
      hn::Or(mix(hn::And(fresh, low), hn::And(old, low)),
             hn::ShiftLeft<8>(mix(hn::ShiftRight<8>(fresh), hn::ShiftRight<8>(old))));
  const Sums opaque = hn::Or(hn::BitCast(as_sums, mixed), hn::Set(as_sums, 0xFF000000));
  hn::StoreU(hn::BitCast(as_bytes, opaque), as_bytes, canvas);
}

void blend(const uint8_t* in, const uint8_t* alphas, size_t count, uint8_t* canvas) {
  size_t at = 0;
  for (; at + lanes <= count; at += lanes) blend_vector(in + 4 * at, alphas + at, canvas + 4 * at);
  uint8_t last[vector_size] = {};
  std::memcpy(last, canvas + 4 * at, 4 * (count - at));
  blend_vector(in + 4 * at, alphas + at, last);
  std::memcpy(canvas + 4 * at, last, 4 * (count - at));
}

size_t find_changes(const uint8_t* in, size_t count, int32_t* out) {
  size_t found = 0;
  if (in[0] != 255) out[found++] = 0;
  size_t at = 1;
  for (; at + vector_size <= count; at += vector_size) {
    uint8_t bytes[8] = {};
    const auto same = hn::Eq(hn::LoadU(as_bytes, in + at), hn::LoadU(as_bytes, in + at - 1));
    hn::StoreMaskBits(as_bytes, hn::Not(same), bytes);
    uint32_t changed = 0;
    std::memcpy(&changed, bytes, sizeof changed);
    for (; changed != 0; changed &= changed - 1) {
      out[found++] = static_cast<int32_t>(at) + __builtin_ctz(changed);
    }
  }
  for (; at < count; ++at) {
    if (in[at] != in[at - 1]) out[found++] = static_cast<int32_t>(at);
  }
  return found;
}

constexpr Kernels all_kernels{lanes,     colours_across, grays_across, down,
                              put_grays, put_colours,    blend,        find_changes};

}  // namespace

[[maybe_unused]] constexpr const Kernels* own_kernels = &all_kernels;
#endif
}  // namespace spool::worker::images::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spool::worker::images {

const Kernels* kernels() noexcept {
#if HWY_TARGETS & HWY_AVX2
  if (image::has_avx2()) return N_AVX2::own_kernels;
#endif
#if HWY_TARGETS & HWY_SSSE3
  if (__builtin_cpu_supports("ssse3")) return N_SSSE3::own_kernels;
#endif
  return HWY_STATIC_DISPATCH(own_kernels);
}

}  // namespace spool::worker::images
#endif
