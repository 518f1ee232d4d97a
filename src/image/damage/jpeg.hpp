#pragma once

#include <cstdint>
#include <span>

namespace spool::image {

/// Whether any bytes, as a JPEG file, are cut short or have noise or a hole in their pixel data.
/// It reads the markers, and decodes only a file that has a long run of zeros.
bool is_damaged_jpeg(std::span<const std::uint8_t> file);

}  // namespace spool::image
