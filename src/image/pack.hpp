#pragma once

#include <cstddef>
#include <cstdint>

#include "image/bitmap.hpp"
#include "image/encoding.hpp"

namespace spool::image {

/// How a file stores a row. Samples are bytes, except in the first two, which have a bit for each
/// pixel, the leftmost highest.
enum class Samples { white_bits, black_bits, gray, gray_alpha, rgb, rgba };

/// For mono. A plain threshold keeps text crisp, which is what OCR and Group 4 want.
constexpr bool is_white(std::uint8_t gray) noexcept { return gray >= 128; }

/// The bytes that `colour` needs, or `for_mono`.
Samples samples_for(const Bitmap& bitmap, Colour colour, Samples for_mono) noexcept;

/// 1 for bits.
std::size_t samples_per_pixel(Samples samples) noexcept;
std::size_t packed_size(Samples samples, std::size_t width) noexcept;

/// Writes packed_size() bytes.
void pack_row(const Bitmap& bitmap, std::size_t y, Samples samples, std::uint8_t* out);

bool all_gray(const Bitmap& bitmap);

/// Gives the pixels themselves their final colour, and 0xFF for a fourth byte that is not alpha.
void finish_pixels(const Bitmap& bitmap, Colour colour);

}  // namespace spool::image
