#pragma once

#include <cstddef>
#include <stdexcept>

#include "image/bitmap.hpp"
#include "image/buffer.hpp"
#include "image/encoding.hpp"

namespace spool::image {

struct Settings {
  Encoding encoding{};
  Colour colour = Colour::full;
  double dpi = 72;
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

}  // namespace spool::image
