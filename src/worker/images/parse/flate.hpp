#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "image/damage/inflate.hpp"

namespace spool::worker::images {

/// Inflates an image row by row, in little memory. It takes any bytes.
class FlateRows {
 public:
  /// This many bytes after each row may be read.
  static constexpr std::size_t slack = 32;

  /// The data must outlive this. `filtered_pixel` is 0, or else each row starts with a PNG filter
  /// for pixels of this many bytes: 1, or 3 if that divides the row's size.
  FlateRows(std::span<const std::uint8_t> data, std::size_t row_size, std::size_t height,
            int filtered_pixel);

  /// Valid until the next call. Null if the data is faulty or has ended, and no call may follow.
  const std::uint8_t* next();
  /// After the last row: whether the data soon ends, and has the right checksum.
  [[nodiscard]] bool finish();

 private:
  image::Inflater inflater_;
  int filtered_pixel_;
  std::size_t stride_;
  bool has_usual_header_;
  std::vector<std::uint8_t> rows_;  // The first is the one above the others.
  std::size_t next_;
  std::size_t end_;
};

}  // namespace spool::worker::images
