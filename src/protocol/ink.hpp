#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <spool/pdf/pixel_format.hpp>

// How pixels travel. Most of a page is paper and most of the rest is grey, so a worker sends about
// an eighth of the bytes.
//
// Each row is cut into runs of 32 pixels, of which the last may be shorter. A span is from 1 to 64
// runs of one kind in one row. The stream is a byte for each span, from the top left, and then the
// samples of those spans.

namespace spool::protocol {

inline constexpr std::size_t run_length = 32;  ///< In pixels.
inline constexpr std::size_t most_runs_in_span = 64;

enum class RunKind : std::uint8_t {
  paper,  ///< No samples: white, or all zero on a transparent page.
  gray,   ///< Opaque, and one sample.
  rgb,    ///< Opaque.
  bgra    ///< As in Page::data().
};

constexpr std::size_t bytes_per_pixel(RunKind kind) noexcept {
  const auto number = static_cast<std::size_t>(kind);
  return number + number / 2;
}

constexpr std::size_t runs_in(std::size_t pixels) noexcept {
  return (pixels + run_length - 1) / run_length;
}

constexpr std::uint8_t span_byte(RunKind kind, std::size_t runs) noexcept {
  return static_cast<std::uint8_t>((runs - 1) << 2U | static_cast<std::size_t>(kind));
}

/// BT.601, which leaves a grey as it is.
constexpr std::uint8_t luma(int red, int green, int blue) noexcept {
  return static_cast<std::uint8_t>((77 * red + 150 * green + 29 * blue + 128) >> 8);
}

/// Writes `count` pixels in a format, from as many of a kind that is not paper.
using SpanWriter = void (*)(RunKind kind, const std::uint8_t* samples, std::size_t count,
                            pdf::PixelFormat format, std::uint8_t* out);

/// One for each instruction set that this processor can run, the fastest first. Never empty.
std::span<const SpanWriter> span_writers() noexcept;

/// A view of a stream that gives every pixel of a picture once. Its bytes must never change.
class Ink {
 public:
  /// Nothing unless the bytes are exactly such a stream.
  static std::optional<Ink> check(std::span<const std::byte> stream, std::size_t width,
                                  std::size_t height, bool alpha) noexcept;

  /// Writes `width` pixels to each row, and nothing between the rows.
  void expand(std::uint8_t* top_row, std::ptrdiff_t stride, pdf::PixelFormat format,
              SpanWriter write = span_writers().front()) const noexcept;

 private:
  Ink() = default;

  std::span<const std::byte> spans_;
  std::span<const std::byte> samples_;
  std::size_t width_ = 0;
  bool alpha_ = false;
};

}  // namespace spool::protocol
