#include "image/ink.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "image/pack.hpp"
#include "protocol/ink.hpp"

namespace spool::image {
namespace {

using protocol::RunKind;

// Gives the kind of the samples that it has written, which is grey unless the colour is full.
RunKind pack_span(RunKind kind, const Bitmap& span, Colour colour, const RowKernels& with,
                  std::uint8_t* out) {
  if (kind == RunKind::bgra) {
    finish_pixels(span, colour);
    std::memcpy(out, span.pixels, span.size());
    return kind;
  }
  if (kind == RunKind::rgb && colour == Colour::full) {
    with.to_rgb(span.pixels, span.width, out);
    return kind;
  }
  with.to_gray(span.pixels, span.width, out);
  if (colour == Colour::mono) {
    std::transform(out, out + span.width, out,
                   [](std::uint8_t gray) -> std::uint8_t { return is_white(gray) ? 255 : 0; });
  }
  return RunKind::gray;
}

}  // namespace

PackedInk pack_ink(const Bitmap& bitmap, Colour colour, const RowKernels& with) {
  const std::size_t runs = protocol::runs_in(bitmap.width);
  std::vector<RunKind> kinds(runs);
  // A row's samples wait here, as their place may be the row itself.
  std::vector<std::uint8_t> samples(bitmap.stride());
  Buffer spans;
  std::uint8_t* packed_end = bitmap.pixels;
  for (std::size_t y = 0; y < bitmap.height; ++y) {
    with.sort_runs(bitmap.row(y), bitmap.width, bitmap.alpha, kinds.data());
    std::uint8_t* next_span = spans.room(runs);
    std::uint8_t* next_sample = samples.data();
    for (std::size_t first = 0, last = 0; first < runs; first = last) {
      RunKind kind = kinds[first];
      const std::size_t limit = std::min(runs, first + protocol::most_runs_in_span);
      while (last < limit && kinds[last] == kind) ++last;
      if (kind != RunKind::paper) {
        const std::size_t x = first * protocol::run_length;
        const Bitmap span{bitmap.row(y) + x * Bitmap::pixel_size,
                          std::min(last * protocol::run_length, bitmap.width) - x, 1, bitmap.alpha};
        kind = pack_span(kind, span, colour, with, next_sample);
        next_sample += span.width * bytes_per_pixel(kind);
        std::memset(span.pixels, bitmap.alpha ? 0 : 0xFF, span.size());
      }
      *next_span++ = span_byte(kind, last - first);
    }
    spans.resize(static_cast<std::size_t>(next_span - spans.data()));
    packed_end = std::copy(samples.data(), next_sample, packed_end);
  }
  return {std::move(spans), {bitmap.pixels, packed_end}};
}

}  // namespace spool::image
