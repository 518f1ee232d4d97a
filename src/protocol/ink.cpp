#include "protocol/ink.hpp"

#include <algorithm>
#include <cstring>

namespace spool::protocol {
namespace {

RunKind kind_of_span(std::byte span) { return static_cast<RunKind>(span & std::byte{3}); }

// The last span of a row may have fewer.
std::size_t pixels_in_span(std::byte span) {
  return (std::to_integer<std::size_t>(span >> 2U) + 1) * run_length;
}

}  // namespace

std::optional<Ink> Ink::check(std::span<const std::byte> stream, std::size_t width,
                              std::size_t height, bool alpha) noexcept {
  if (width == 0) return std::nullopt;
  std::size_t spans = 0;
  std::uint64_t samples = 0;
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t left = width; left > 0;) {
      if (spans == stream.size()) return std::nullopt;
      const std::byte span = stream[spans++];
      if (pixels_in_span(span) >= left + run_length) return std::nullopt;
      const std::size_t count = std::min(pixels_in_span(span), left);
      samples += count * bytes_per_pixel(kind_of_span(span));
      left -= count;
    }
  }
  if (samples != stream.size() - spans) return std::nullopt;
  Ink ink;
  ink.spans_ = stream.first(spans);
  ink.samples_ = stream.subspan(spans);
  ink.width_ = width;
  ink.alpha_ = alpha;
  return ink;
}

void Ink::expand(std::uint8_t* top_row, std::ptrdiff_t stride, pdf::PixelFormat format,
                 SpanWriter write) const noexcept {
  const std::size_t pixel_size = pdf::bytes_per_pixel(format);
  const auto* samples = reinterpret_cast<const std::uint8_t*>(samples_.data());
  std::size_t x = 0;
  std::ptrdiff_t y = 0;
  // Paper is filled late, so that margins and blank rows that touch take one call.
  std::span<std::uint8_t> paper(top_row, std::size_t{0});
  const auto fill_paper = [&] { std::memset(paper.data(), alpha_ ? 0 : 0xFF, paper.size()); };
  for (const std::byte span : spans_) {
    const RunKind kind = kind_of_span(span);
    const std::size_t count = std::min(pixels_in_span(span), width_ - x);
    std::uint8_t* const out = top_row + y * stride + x * pixel_size;
    if (kind != RunKind::paper) {
      write(kind, samples, count, format, out);
      samples += count * bytes_per_pixel(kind);
    } else if (out == paper.data() + paper.size()) {
      paper = {paper.data(), paper.size() + count * pixel_size};
    } else {
      fill_paper();
      paper = {out, count * pixel_size};
    }
    x += count;
    if (x == width_) x = 0, ++y;
  }
  fill_paper();
}

}  // namespace spool::protocol
