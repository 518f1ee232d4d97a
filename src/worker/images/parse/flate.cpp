#include "worker/images/parse/flate.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>

namespace spool::worker::images {
namespace {

int nearest_neighbour(int left, int above, int corner) {
  const int from_left = std::abs(above - corner);
  const int from_above = std::abs(left - corner);
  const int from_corner = std::abs(left + above - 2 * corner);
  const int other = from_above <= from_corner ? above : corner;
  return from_left <= std::min(from_above, from_corner) ? left : other;
}

template <std::size_t pixel>
bool undo_png_filter(unsigned filter, std::uint8_t* row, const std::uint8_t* above,
                     std::size_t size) {
  const auto add = [=](const auto& predict) {
    std::array<std::uint8_t, pixel> left{};
    std::array<std::uint8_t, pixel> corner{};
    for (std::size_t at = 0; at < size; at += pixel) {
      for (std::size_t i = 0; i < pixel; ++i) {
        const std::uint8_t up = above[at + i];
        left[i] = static_cast<std::uint8_t>(row[at + i] + predict(left[i], up, corner[i]));
        row[at + i] = left[i];
        corner[i] = up;
      }
    }
  };
  switch (filter) {
    case 0: break;
    case 1: add([](int left, int, int) { return left; }); break;
    case 2: std::transform(row, row + size, above, row, std::plus<std::uint8_t>()); break;
    case 3: add([](int left, int up, int) { return (left + up) / 2; }); break;
    case 4:
      add([](int left, int up, int corner) { return nearest_neighbour(left, up, corner); });
      break;
    default: return false;
  }
  return true;
}

}  // namespace

FlateRows::FlateRows(std::span<const std::uint8_t> data, std::size_t row_size, std::size_t height,
                     int filtered_pixel)
    : inflater_(data),
      filtered_pixel_(filtered_pixel),
      stride_(row_size + (filtered_pixel != 0 ? 1 : 0)),
      // zlib refuses a window over 32 KiB, and a preset dictionary.
      has_usual_header_(data.size() > 2 && data[0] < 0x80 && (data[1] & 0x20U) == 0),
      rows_((2 + std::min(height, image::Inflater::step / stride_)) * stride_ + slack),
      next_(stride_),
      end_(stride_) {}

const std::uint8_t* FlateRows::next() {
  if (next_ == end_) {
    if (next_ > stride_) std::copy_n(&rows_[next_ - stride_], stride_, rows_.begin());
    next_ = stride_;
    end_ = next_ + inflater_.read({&rows_[next_], rows_.size() - next_ - slack});
  }
  if (end_ - next_ < stride_ || !has_usual_header_) return nullptr;
  std::uint8_t* const row = &rows_[next_];
  next_ += stride_;
  if (filtered_pixel_ == 0) return row;
  const auto undo = filtered_pixel_ == 1 ? undo_png_filter<1> : undo_png_filter<3>;
  return undo(row[0], row + 1, row + 1 - stride_, stride_ - 1) ? row + 1 : nullptr;
}

bool FlateRows::finish() {
  inflater_.read(rows_);
  return inflater_.result() == image::Inflation::whole;
}

}  // namespace spool::worker::images
