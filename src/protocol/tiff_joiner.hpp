#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace spool::protocol {

/// Joins the one-page TIFF files that workers make into one file of many pages. It moves their
/// offsets and decodes no pixel, so the parent needs no codec. It never seeks, so a pipe will do.
class TiffJoiner {
 public:
  /// Offsets in a TIFF file have 32 bits.
  static constexpr std::uint32_t format_limit = 0xFFFF'FFFF;

  /// `limit` is the size that the joined file may reach, in bytes.
  explicit TiffJoiner(std::uint32_t limit = format_limit) : limit_(limit) {}

  /// The bytes to write next. `page` is not trusted. Throws std::invalid_argument if it is not
  /// such a file, and std::length_error if the whole would pass the limit. After
  /// either, the joiner is as it was.
  std::vector<std::byte> add(std::span<const std::byte> page);

  /// The bytes that end the file, after at least one page.
  std::vector<std::byte> finish() const;

 private:
  std::uint32_t limit_;
  std::uint64_t written_ = 0;
};

}  // namespace spool::protocol
