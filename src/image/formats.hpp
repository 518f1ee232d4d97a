#pragma once

#include "image/encoder.hpp"

// What encode() chooses from. Sizes have passed check_size().

namespace spool::image {

Buffer encode_png(const Bitmap& bitmap, const Settings& settings);
Buffer encode_jpeg(const Bitmap& bitmap, const Settings& settings);
Buffer encode_webp(const Bitmap& bitmap, const Settings& settings);
Buffer encode_tiff(const Bitmap& bitmap, const Settings& settings);
Buffer encode_pnm(const Bitmap& bitmap, const Settings& settings);

}  // namespace spool::image
