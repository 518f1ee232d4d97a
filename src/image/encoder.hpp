#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>

#include "image/bitmap.hpp"
#include "image/buffer.hpp"
#include "image/encoding.hpp"

namespace spool::image {

struct Settings {
  Encoding encoding{};
  Colour colour = Colour::full;
  double dpi = 72;  ///< With 0, a PNG states none.
  double vertical_dpi = dpi;
};

/// The format cannot hold the image. what() gives the limit.
class TooLarge : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws TooLarge if the format has no room for such sides: to ask before anything is drawn.
void check_size(Format format, std::size_t width, std::size_t height);

/// Whether encode() leaves every byte of the bitmap 0xFF, ready for the next page.
bool leaves_white(const Encoding& encoding) noexcept;

/// The contents of an image file. It may change the bitmap's pixels.
/// Throws TooLarge, std::bad_alloc, or std::runtime_error if a codec fails.
Buffer encode(const Bitmap& bitmap, const Settings& settings);

/// A PNG of whole rows of 16-bit samples, high byte first. From 1 to 4 channels are grey, grey and
/// alpha, RGB, and RGB and alpha.
Buffer encode_deep_png(std::span<const std::uint8_t> samples, std::size_t width,
                       std::size_t channels);

}  // namespace spool::image
