#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "worker/objects/parser.hpp"

namespace spool::worker::embedded {

/// How many bytes the stream takes in a file of this size.
inline std::uint64_t stored_size_of(const objects::Object& stream, std::uint64_t file_size) {
  const std::int64_t length = objects::integer_of(objects::entry(stream, "/Length"));
  return std::min(static_cast<std::uint64_t>(std::max<std::int64_t>(length, 0)), file_size);
}

/// Tells a large file from a bomb: how far streams may grow as they are decoded. Each may grow as
/// ordinary data does, and all of them share a reserve for growth beyond that. A bomb empties it,
/// so small streams draw on a second one.
class Allowance {
 public:
  explicit Allowance(std::uint64_t file_size) : unclaimed_(file_size) {}

  /// The most bytes that this stream may give. spend() follows.
  std::size_t claim(const objects::Object& stream) {
    const std::uint64_t stored = stored_size_of(stream, unclaimed_);
    unclaimed_ -= stored;  // Streams may overlap, or lie about their length.
    own_ = stored * ordinary_growth;
    const std::uint64_t shared = std::max(reserve_, std::min(small_stream, second_reserve_));
    return static_cast<std::size_t>(std::min(own_ + shared, largest_stream));
  }
  void spend(std::uint64_t bytes) {
    const std::uint64_t beyond = bytes - std::min(bytes, own_);
    const std::uint64_t first = std::min(reserve_, beyond);
    reserve_ -= first;
    second_reserve_ -= std::min(second_reserve_, beyond - first);
  }

 private:
  static constexpr std::uint64_t ordinary_growth = 32;  // Times. Text and XML seldom pass 20.
  static constexpr std::uint64_t largest_stream = std::uint64_t{2} << 30U;  // In bytes.
  static constexpr std::uint64_t small_stream = std::uint64_t{1} << 20U;

  std::uint64_t unclaimed_;
  std::uint64_t own_ = 0;
  std::uint64_t reserve_ = std::uint64_t{256} << 20U;  // In bytes. It inflates within a second.
  std::uint64_t second_reserve_ = 64 * small_stream;
};

/// The `id` of an Attachment or an EmbeddedImage that is an object of the file. It is not negative.
inline std::int64_t id_of(objects::ObjectId object) {
  return std::int64_t{object.getObj()} << 16U | (object.getGen() & 0xFFFF);
}

inline objects::ObjectId object_with(std::int64_t id) {
  return objects::ObjectId{static_cast<int>(id >> 16U), static_cast<int>(id & 0xFFFF)};
}

}  // namespace spool::worker::embedded
