#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Each format as its own library reads it. A file that it refuses throws, or ends the test program.

namespace spool::image::test {

struct Decoded {
  std::size_t width = 0;
  std::size_t height = 0;
  int channels = 0;  ///< As stored, and so are the bits.
  int bits = 8;
  double dpi = 0;
  int tiff_compression = 0;
  std::vector<std::uint8_t> rgba{};
};

using FileBytes = std::span<const std::uint8_t>;

Decoded decode_png(FileBytes file);
Decoded decode_jpeg(FileBytes file);
Decoded decode_webp(FileBytes file);
std::vector<Decoded> decode_tiff(FileBytes file);

}  // namespace spool::image::test
