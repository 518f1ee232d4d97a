#pragma once

#include <cstdint>
#include <span>

#include "image/bitmap.hpp"
#include "image/buffer.hpp"
#include "image/encoding.hpp"
#include "image/row_kernels.hpp"

namespace spool::image {

/// The two parts of the stream that protocol/ink.hpp describes.
struct PackedInk {
  Buffer spans;
  std::span<std::uint8_t> samples;  ///< They lie at the start of the bitmap's own memory.
};

/// Packs the pixels, in their final colour, in place: a large page needs no second copy. After
/// the samples, the bitmap is left as bare paper. Throws std::bad_alloc.
PackedInk pack_ink(const Bitmap& bitmap, Colour colour, const RowKernels& with = kernels());

}  // namespace spool::image
