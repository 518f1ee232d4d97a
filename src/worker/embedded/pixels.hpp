#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "worker/embedded/stored_image.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker::embedded {

/// An image in sRGB at its own size, as PDFium decodes it. It has no mask, but for the colour key
/// of an image in a codec, or its own alpha, with which it is blended with white. A stencil is
/// black where it paints.
class Pixels {
 public:
  /// Nothing if PDFium cannot decode it. `samples` are from read_samples().
  static std::optional<Pixels> decode(const StoredImage& image, objects::Decoded samples);

  std::size_t width() const noexcept { return width_; }
  std::size_t height() const noexcept { return height_; }
  /// 1 for grey, 3 for blue, green and red, and 4 with a byte after those.
  std::size_t pixel_size() const noexcept { return pixel_size_; }
  bool has_alpha() const noexcept { return has_alpha_; }
  const std::uint8_t* at(std::size_t x, std::size_t y) const noexcept {
    return first_ + y * stride_ + x * pixel_size_;
  }

 private:
  explicit Pixels(pdfium::Owned<pdfium::Bitmap> bitmap);

  pdfium::Owned<pdfium::Bitmap> bitmap_;
  const std::uint8_t* first_;
  std::size_t width_;
  std::size_t height_;
  std::size_t stride_;
  std::size_t pixel_size_ = 4;
  bool has_alpha_ = false;
};

}  // namespace spool::worker::embedded
