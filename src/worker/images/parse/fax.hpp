#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace spool::worker::images {

/// Decodes CCITT Group 3 and 4 (ITU-T T.4 and T.6). It takes any bytes, but gives up on all that a
/// sound encoder would not write, since decoders differ in what they make of that.
class FaxDecoder {
 public:
  /// As CCITTFaxDecode has them.
  struct Parameters {
    int k = 0;
    int columns = 1728;  ///< 1 to 65535.
    bool byte_aligned = false;
    bool end_of_line = false;
  };

  /// The data must outlive this.
  FaxDecoder(std::span<const std::uint8_t> data, const Parameters& parameters);

  /// False if the data is faulty or has ended. It must not be called again then.
  [[nodiscard]] bool next_row();

  /// The row starts white, and changes colour at each of these columns. They ascend.
  std::span<const std::int32_t> changes() const noexcept { return {above_.data(), count_}; }

 private:
  std::uint32_t peek() const noexcept;
  /// Negative if there is none.
  int read_run(bool black) noexcept;
  void skip_end_of_line() noexcept;
  /// Each puts the changes in `row_`, and gives their number.
  std::optional<std::size_t> read_runs() noexcept;
  std::optional<std::size_t> read_differences() noexcept;

  std::span<const std::uint8_t> data_;
  std::size_t position_ = 0;  // In bits.
  int columns_;
  Parameters parameters_;
  // Changes, and after them three times the row's end.
  std::vector<std::int32_t> above_;
  std::vector<std::int32_t> row_;
  std::size_t count_ = 0;
};

}  // namespace spool::worker::images
