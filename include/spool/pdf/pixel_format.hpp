#pragma once

#include <cstddef>

namespace spool::pdf {

/// The bytes of a pixel, in their order in memory. Alpha is not premultiplied, and is 0xFF unless
/// the page is transparent.
enum class PixelFormat {
  bgra,  ///< As in a 32-bit DIB, a TBitmap and QImage::Format_ARGB32.
  rgba,
  rgb,
  gray  ///< The same values as the option `gray` gives.
};

constexpr std::size_t bytes_per_pixel(PixelFormat format) noexcept {
  if (format == PixelFormat::gray) return 1;
  return format == PixelFormat::rgb ? 3 : 4;
}

}  // namespace spool::pdf
