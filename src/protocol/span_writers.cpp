// Highway compiles this file once for each instruction set. See image/instruction_sets.hpp.

#include <algorithm>
#include <array>
#include <cstring>

#include "protocol/ink.hpp"

// Memory limits these loops, so 128 bits are enough.
#ifndef HWY_DISABLED_TARGETS
#ifdef __aarch64__
#define HWY_DISABLED_TARGETS (HWY_NEON - 1)
#else
#define HWY_DISABLED_TARGETS (HWY_SSSE3 - 1)
#endif
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "protocol/span_writers.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spool::protocol::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::size_t;
using std::uint8_t;

// Both the bytes of a vector and the pixels of a step, which so reads and writes whole vectors.
constexpr size_t step = 16;

// How to make one vector of a step's output from one load.
struct Shuffle {
  size_t start = 0;
  std::array<uint8_t, step> order{};
  std::array<uint8_t, step> opaque{};
};

// Which of a pixel's `from` samples a channel takes. `swap` exchanges red and blue.
constexpr size_t sample_for(size_t channel, size_t from, bool swap) {
  if (from == 1) return 0;
  return swap && channel < 3 ? 2 - channel : channel;
}

constexpr bool is_added_alpha(size_t channel, size_t from) { return channel == 3 && from < 4; }

template <size_t from, size_t to, bool swap>
constexpr std::array<Shuffle, to> shuffles() {
  std::array<Shuffle, to> all{};
  for (size_t at = 0; at < step * to; ++at) {
    Shuffle& shuffle = all[at / step];
    if (at % step == 0) shuffle.start = std::min(at / to * from, step * (from - 1));
    if (is_added_alpha(at % to, from)) {
      shuffle.opaque[at % step] = 0xFF;
    } else {
      shuffle.order[at % step] =
          static_cast<uint8_t>(at / to * from + sample_for(at % to, from, swap) - shuffle.start);
    }
  }
  return all;
}

template <size_t from, size_t to, bool swap = false>
void rearrange(const uint8_t* HWY_RESTRICT in, size_t count, uint8_t* HWY_RESTRICT out) {
  size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  if constexpr (from <= to) {
    static constexpr std::array<Shuffle, to> all = shuffles<from, to, swap>();
    const hn::CappedTag<uint8_t, step> bytes;
    for (; at + step <= count; at += step) {
#pragma GCC unroll 4
      for (size_t i = 0; i < to; ++i) {
        const auto picked = hn::TableLookupBytes(hn::LoadU(bytes, in + at * from + all[i].start),
                                                 hn::LoadU(bytes, all[i].order.data()));
        hn::StoreU(hn::Or(picked, hn::LoadU(bytes, all[i].opaque.data())), bytes,
                   out + at * to + i * step);
      }
    }
  }
#endif
  for (; at < count; ++at) {
    for (size_t i = 0; i < to; ++i) {
      out[at * to + i] = is_added_alpha(i, from) ? 0xFF : in[at * from + sample_for(i, from, swap)];
    }
  }
}

template <size_t from, bool blue_first>
void write_from(const uint8_t* in, size_t count, pdf::PixelFormat format, uint8_t* out) {
  constexpr pdf::PixelFormat own = from == 1   ? pdf::PixelFormat::gray
                                   : from == 3 ? pdf::PixelFormat::rgb
                                               : pdf::PixelFormat::bgra;
  if (format == own) {
    std::memcpy(out, in, count * from);
  } else if (format == pdf::PixelFormat::bgra) {
    rearrange<from, 4, !blue_first>(in, count, out);
  } else if (format == pdf::PixelFormat::rgba) {
    rearrange<from, 4, blue_first>(in, count, out);
  } else if (format == pdf::PixelFormat::rgb) {
    rearrange<from, 3, blue_first>(in, count, out);
  } else {
    for (size_t at = 0; at < count; ++at, in += from) {
      out[at] = luma(in[sample_for(0, from, blue_first)], in[sample_for(1, from, blue_first)],
                     in[sample_for(2, from, blue_first)]);
    }
  }
}

}  // namespace

void write_span(RunKind kind, const uint8_t* samples, size_t count, pdf::PixelFormat format,
                uint8_t* out) {
  if (kind == RunKind::gray) return write_from<1, false>(samples, count, format, out);
  if (kind == RunKind::rgb) return write_from<3, false>(samples, count, format, out);
  write_from<4, true>(samples, count, format, out);
}

}  // namespace spool::protocol::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spool::protocol {

std::span<const SpanWriter> span_writers() noexcept {
#if HWY_TARGETS & HWY_SSSE3
  static constexpr std::array<SpanWriter, 2> all{N_SSSE3::write_span,
                                                 HWY_STATIC_DISPATCH(write_span)};
  return std::span(all).subspan(__builtin_cpu_supports("ssse3") ? 0 : 1);
#else
  static constexpr std::array<SpanWriter, 1> all{HWY_STATIC_DISPATCH(write_span)};
  return all;
#endif
}

}  // namespace spool::protocol
#endif
