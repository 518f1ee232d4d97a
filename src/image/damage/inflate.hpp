#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "image/buffer.hpp"

struct inflate_state;

namespace spool::image {

enum class Inflation : std::uint8_t { whole, wrong_checksum, broken, too_long };

/// Inflates any bytes as zlib data, to the end of `out`. Without `out` it only checks them, in
/// little memory. Data counts as whole if it lacks only its checksum, or ends in a flush.
Inflation inflate(std::span<const std::uint8_t> data, Buffer* out, std::size_t most_bytes);

/// The same, a part at a time.
class Inflater {
 public:
  /// In bytes. Parts of this size stay in the cache, and few of their bytes are copied twice.
  static constexpr std::size_t step = std::size_t{256} << 10U;

  /// The data must outlive this.
  explicit Inflater(std::span<const std::uint8_t> data);
  ~Inflater();

  /// Gives the number of bytes, which is less than `out` holds only once there is a result.
  std::size_t read(std::span<std::uint8_t> out);
  std::optional<Inflation> result() const noexcept { return result_; }

 private:
  std::unique_ptr<inflate_state> state_;
  std::span<const std::uint8_t> data_;
  std::uint32_t sum_ = 1;
  std::optional<Inflation> result_;
};

}  // namespace spool::image
