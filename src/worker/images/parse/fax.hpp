#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace spool::worker::images {

/// Decodes CCITT Group 4 (ITU-T T.6). It takes any bytes, but gives up on all that a sound encoder
/// would not write, since decoders differ in what they make of that.
class FaxDecoder {
 public:
  /// The data must outlive this. There are 1 to 65535 columns.
  FaxDecoder(std::span<const std::uint8_t> data, int columns, bool byte_aligned);

  /// False if the data is faulty or has ended. It must not be called again then.
  [[nodiscard]] bool next_row();

  /// The row starts white, and changes colour at each of these columns. They ascend.
  std::span<const std::int32_t> changes() const noexcept { return {above_.data(), count_}; }

 private:
  std::uint32_t peek() const noexcept;
  /// Negative if there is none.
  int read_run(bool black) noexcept;

  std::span<const std::uint8_t> data_;
  std::size_t position_ = 0;  // In bits.
  int columns_;
  bool byte_aligned_;
  // Changes, and after them three times the row's end.
  std::vector<std::int32_t> above_;
  std::vector<std::int32_t> row_;
  std::size_t count_ = 0;
};

}  // namespace spool::worker::images
