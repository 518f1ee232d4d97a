#pragma once

#include <cstddef>
#include <cstdint>

namespace spool::image {

/// A view of pixels, top row first, with no gap between rows. Each is blue, green, red and a
/// fourth byte, which is straight alpha if `alpha` and otherwise means nothing.
struct Bitmap {
  static constexpr std::size_t pixel_size = 4;

  std::uint8_t* pixels = nullptr;
  std::size_t width = 0;
  std::size_t height = 0;
  bool alpha = false;

  std::size_t stride() const noexcept { return width * pixel_size; }
  std::size_t size() const noexcept { return stride() * height; }
  std::uint8_t* row(std::size_t y) const noexcept { return pixels + y * stride(); }
};

}  // namespace spool::image
