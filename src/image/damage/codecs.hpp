#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Quick checks of compressed images, for damage that a decoder passes over in silence.
// They take any bytes.

namespace spool::image {

/// Whether a JPEG file ends inside its pixel data, or clearly has another height than this.
bool is_suspect_jpeg(std::span<const std::uint8_t> file, std::size_t height);

/// A scanner that does not know a JPEG's height when it starts writes 0 or too large a number.
/// This replaces that with the height in the file's DNL marker. Without one, it replaces a height
/// that libjpeg refuses with `known_height`, unless that is 0. It changes no other bytes,
/// and returns whether it has changed any.
bool mend_jpeg_height(std::span<std::uint8_t> file, std::size_t known_height) noexcept;

/// Whether JBIG2 segments, as a PDF holds them, are cut short or have noise in their coded data.
bool is_damaged_jbig2(std::span<const std::uint8_t> segments);

bool starts_like_jpeg_2000(std::span<const std::uint8_t> file);

/// How often a decoder can halve a JPEG 2000 image: the fewest wavelet levels of any of its parts.
int jpeg_2000_halvings(std::span<const std::uint8_t> file);

/// Whether a JPEG 2000 file is cut short, or has noise or a hole in its tiles.
bool is_damaged_jpeg_2000(std::span<const std::uint8_t> file);

/// Whether other bytes follow a run of at least this many zeros.
bool has_hole(std::span<const std::uint8_t> data, std::size_t shortest);

}  // namespace spool::image
