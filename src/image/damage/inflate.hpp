#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "image/buffer.hpp"

namespace spool::image {

enum class Inflation : std::uint8_t { whole, wrong_checksum, broken, too_long };

/// Inflates any bytes as zlib data, to the end of `out`. Without `out` it only checks them, in
/// little memory. Data counts as whole if it lacks only its checksum, or ends in a flush.
Inflation inflate(std::span<const std::uint8_t> data, Buffer* out, std::size_t most_bytes);

}  // namespace spool::image
