#include "image/row_kernels.hpp"

#include <cstring>

#include "image/instruction_sets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spool::image::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::size_t;
using std::uint32_t;
using std::uint8_t;

// Each kernel takes whole vectors while it can, and leaves the rest to a plain loop.
#if HWY_TARGET != HWY_SCALAR
constexpr hn::CappedTag<uint32_t, 8> as_pixels;
constexpr hn::Repartition<std::uint16_t, decltype(as_pixels)> as_pairs;
constexpr hn::Repartition<uint8_t, decltype(as_pixels)> as_bytes;
constexpr size_t step = hn::MaxLanes(as_pixels);

HWY_INLINE auto load_pixels(const uint8_t* in) {
  return hn::BitCast(as_pixels, hn::LoadU(as_bytes, in));
}

HWY_INLINE auto shuffle_bytes(const uint8_t* in, const uint8_t (&order)[16]) {
  return hn::TableLookupBytes(hn::LoadU(as_bytes, in), hn::LoadDup128(as_bytes, order));
}
#endif

bool all_gray(const uint8_t* in, size_t count) {
  size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  constexpr size_t run = 8 * step;
  for (; at + run <= count; at += run) {
    auto differences = hn::Zero(as_pixels);
    for (size_t i = 0; i < run; i += step) {
      const auto pixels = load_pixels(in + 4 * (at + i));
      differences = hn::Or(differences, hn::Xor(pixels, hn::ShiftRight<8>(pixels)));
    }
    differences = hn::ShiftLeft<16>(differences);
    if (!hn::AllTrue(as_pixels, hn::Eq(differences, hn::Zero(as_pixels)))) return false;
  }
#endif
  for (; at < count; ++at) {
    if (in[4 * at] != in[4 * at + 1] || in[4 * at] != in[4 * at + 2]) return false;
  }
  return true;
}

void to_gray(const uint8_t* in, size_t count, uint8_t* out) {
  size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::Rebind<uint8_t, decltype(as_pixels)> as_grays;
  const auto blue_red_weights = hn::BitCast(as_pairs, hn::Set(as_pixels, 77U << 16U | 29U));
  const auto green_weight = hn::BitCast(as_pairs, hn::Set(as_pixels, 150U));
  for (; at + step <= count; at += step) {
    const auto pairs = hn::BitCast(as_pairs, load_pixels(in + 4 * at));
    const auto halves = hn::BitCast(
        as_pixels, hn::Add(hn::Mul(hn::And(pairs, hn::Set(as_pairs, 0xFF)), blue_red_weights),
                           hn::Mul(hn::ShiftRight<8>(pairs), green_weight)));
    // The sum fits in the low half; whatever gathers in the high half is cut off below.
    const auto sum = hn::Add(hn::Add(halves, hn::ShiftRight<16>(halves)), hn::Set(as_pixels, 128));
    const auto grays = hn::ShiftRight<24>(hn::ShiftLeft<16>(sum));
    hn::StoreU(hn::U8FromU32(grays), as_grays, out + at);
  }
#endif
  for (; at < count; ++at) out[at] = luma(in + 4 * at);
}

void to_rgb(const uint8_t* in, size_t count, uint8_t* out) {
  size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  alignas(16) static constexpr uint8_t order[16] = {2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12};
  static constexpr uint32_t filled_lanes[8] = {0, 1, 2, step > 4 ? 4 : 0, 5, 6};
  const auto compact = hn::SetTableIndices(as_pixels, filled_lanes);
  // A store spills a quarter of a vector, which the pixels after it overwrite.
  for (; at + 2 * step <= count; at += step) {
    const auto blocks = hn::BitCast(as_pixels, shuffle_bytes(in + 4 * at, order));
    hn::StoreU(hn::BitCast(as_bytes, hn::TableLookupLanes(blocks, compact)), as_bytes,
               out + 3 * at);
  }
#endif
  for (; at < count; ++at) {
    for (size_t i = 0; i < 3; ++i) out[3 * at + i] = in[4 * at + 2 - i];
  }
}

void to_rgba(const uint8_t* in, size_t count, uint8_t* out) {
  alignas(16) static constexpr uint8_t order[16] = {2,  1, 0, 3,  6,  5,  4,  7,
                                                    10, 9, 8, 11, 14, 13, 12, 15};
  size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; at + step <= count; at += step) {
    hn::StoreU(shuffle_bytes(in + 4 * at, order), as_bytes, out + 4 * at);
  }
#endif
  for (; at < count; ++at) {
    for (size_t i = 0; i < 4; ++i) out[4 * at + i] = in[4 * at + order[i]];
  }
}

void make_opaque(uint8_t* pixels, size_t count) {
  size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; at + step <= count; at += step) {
    const auto opaque = hn::Or(load_pixels(pixels + 4 * at), hn::Set(as_pixels, 0xFF000000U));
    hn::StoreU(hn::BitCast(as_bytes, opaque), as_bytes, pixels + 4 * at);
  }
#endif
  for (; at < count; ++at) pixels[4 * at + 3] = 0xFF;
}

void whiten(uint8_t* pixels, size_t count) {
  size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  constexpr size_t run = 8 * step;
  const auto white = hn::Set(as_pixels, 0xFFFFFFFFU);
  for (; at + run <= count; at += run) {
    auto common = white;
    for (size_t i = 0; i < run; i += step)
      common = hn::And(common, load_pixels(pixels + 4 * (at + i)));
    if (hn::AllTrue(as_pixels, hn::Eq(common, white))) continue;
    for (size_t i = 0; i < run; i += step) {
      hn::StoreU(hn::BitCast(as_bytes, white), as_bytes, pixels + 4 * (at + i));
    }
  }
#endif
  for (at *= 4; at < 4 * count; ++at) pixels[at] = 0xFF;
}

void subtract(const uint8_t* a, const uint8_t* b, size_t count, uint8_t* out) {
  size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; at + 4 * step <= count; at += 4 * step) {
    hn::StoreU(hn::Sub(hn::LoadU(as_bytes, a + at), hn::LoadU(as_bytes, b + at)), as_bytes,
               out + at);
  }
#endif
  for (; at < count; ++at) out[at] = static_cast<uint8_t>(a[at] - b[at]);
}

// What the pixels of a run have in common, as the bits of a little-endian pixel.
constexpr uint32_t every_bit = 0xFFFFFFFF;
constexpr uint32_t alpha_bits = 0xFF000000;
constexpr uint32_t tint_bits = 0xFFFF;  // In pixel ^ pixel >> 8: blue against green against red.

template <bool alpha>
protocol::RunKind sort_plainly(const uint8_t* in, size_t count) {
  uint32_t in_all = every_bit;
  uint32_t in_any = 0;
  uint32_t tint = 0;
  for (size_t at = 0; at < count; ++at) {
    uint32_t pixel = 0;
    std::memcpy(&pixel, in + 4 * at, 4);
    in_all &= pixel;
    in_any |= pixel;
    tint |= pixel ^ pixel >> 8U;
  }
  if (alpha ? in_any == 0 : in_all == every_bit) return protocol::RunKind::paper;
  if (alpha && in_all < alpha_bits) return protocol::RunKind::bgra;
  return (tint & tint_bits) == 0 ? protocol::RunKind::gray : protocol::RunKind::rgb;
}

template <bool alpha>
HWY_INLINE protocol::RunKind sort_run(const uint8_t* in) {
#if HWY_TARGET == HWY_SCALAR
  return sort_plainly<alpha>(in, protocol::run_length);
#else
  auto in_all = hn::Set(as_pixels, every_bit);
  auto in_any = hn::Zero(as_pixels);
  auto tint = hn::Zero(as_pixels);
#pragma GCC unroll 8
  for (size_t at = 0; at < protocol::run_length; at += step) {
    const auto pixels = load_pixels(in + 4 * at);
    in_all = hn::And(in_all, pixels);
    in_any = hn::Or(in_any, pixels);
    tint = hn::Or(tint, hn::Xor(pixels, hn::ShiftRight<8>(pixels)));
  }
  const auto is_all = [](auto lanes, uint32_t bits, uint32_t wanted) HWY_ATTR {
    return hn::AllTrue(
        as_pixels, hn::Eq(hn::And(lanes, hn::Set(as_pixels, bits)), hn::Set(as_pixels, wanted)));
  };
  if (alpha ? is_all(in_any, every_bit, 0) : is_all(in_all, every_bit, every_bit)) {
    return protocol::RunKind::paper;
  }
  if (alpha && !is_all(in_all, alpha_bits, alpha_bits)) return protocol::RunKind::bgra;
  return is_all(tint, tint_bits, 0) ? protocol::RunKind::gray : protocol::RunKind::rgb;
#endif
}

template <bool alpha>
void sort_row(const uint8_t* in, size_t count, protocol::RunKind* out) {
  size_t at = 0;
  for (; at + protocol::run_length <= count; at += protocol::run_length) {
    *out++ = sort_run<alpha>(in + 4 * at);
  }
  if (at < count) *out = sort_plainly<alpha>(in + 4 * at, count - at);
}

void sort_runs(const uint8_t* in, size_t count, bool alpha, protocol::RunKind* out) {
  alpha ? sort_row<true>(in, count, out) : sort_row<false>(in, count, out);
}

}  // namespace

// Data, not a function, so that reading it runs none of this set's instructions.
[[maybe_unused]] constexpr RowKernels row_kernels{all_gray,    to_gray, to_rgb,   to_rgba,
                                                  make_opaque, whiten,  subtract, sort_runs};

}  // namespace spool::image::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spool::image {

const std::vector<RowKernels>& supported_kernels() {
  static const std::vector<RowKernels> supported = [] {
    std::vector<RowKernels> sets;
#if HWY_TARGETS & HWY_AVX2
    if (has_avx2()) sets.push_back(N_AVX2::row_kernels);
#endif
#if HWY_TARGETS & HWY_SSSE3
    if (__builtin_cpu_supports("ssse3")) sets.push_back(N_SSSE3::row_kernels);
#endif
    sets.push_back(HWY_STATIC_DISPATCH(row_kernels));
    return sets;
  }();
  return supported;
}

}  // namespace spool::image
#endif
