#include "image/encoder.hpp"

#include <algorithm>
#include <string>

#include "image/formats.hpp"

namespace spool::image {

bool leaves_white(const Encoding& encoding) noexcept {
  if (encoding.format == Format::ppm) return true;
  return (encoding.format == Format::png || encoding.format == Format::jpeg) &&
         encoding.compression == Compression::fast;
}

void check_size(Format format, std::size_t width, std::size_t height) {
  const auto limit_side = [&](const std::string& name, std::size_t limit) {
    if (std::max(width, height) <= limit) return;
    throw TooLarge(std::to_string(width) + " x " + std::to_string(height) +
                   " pixels is more than " + name + " can hold (" + std::to_string(limit) +
                   " a side)");
  };
  if (format == Format::jpeg) limit_side("JPEG", 65500);
  if (format == Format::webp) limit_side("WebP", 16383);
}

Buffer encode(const Bitmap& bitmap, const Settings& settings) {
  check_size(settings.encoding.format, bitmap.width, bitmap.height);
  switch (settings.encoding.format) {
    case Format::png: return encode_png(bitmap, settings);
    case Format::jpeg: return encode_jpeg(bitmap, settings);
    case Format::webp: return encode_webp(bitmap, settings);
    case Format::tiff: return encode_tiff(bitmap, settings);
    case Format::ppm: return encode_pnm(bitmap, settings);
  }
  throw std::invalid_argument("not a file format");
}

}  // namespace spool::image
