#pragma once

#include <array>
#include <cstdint>

#include "image/bitmap.hpp"
#include "image/buffer.hpp"

namespace spool::image {

/// The tables for luma, or for chroma, that a JPEG file's header has announced.
struct JpegTables {
  struct Code {
    std::uint16_t bits = 0;
    std::uint16_t length = 0;
  };
  std::array<std::uint16_t, 64> steps{};  ///< Of quantisation, row by row.
  std::array<Code, 256> dc{};             ///< Huffman codes, by symbol.
  std::array<Code, 256> ac{};
};

/// Appends the pixel data of a baseline JPEG file: 4:2:0, or grey if there is no `chroma`. The
/// bytes are libjpeg-turbo's, but white paper costs little. It leaves the bitmap white.
using ScanWriter = void (*)(const Bitmap& bitmap, const JpegTables& luma, const JpegTables* chroma,
                            Buffer& out);

/// Null if this processor has neither AVX2 nor NEON. libjpeg-turbo then does the work.
ScanWriter scan_writer() noexcept;

}  // namespace spool::image
