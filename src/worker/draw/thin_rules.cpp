#include "worker/draw/thin_rules.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "image/row_kernels.hpp"

namespace spool::worker {
namespace {

// Longer than the strokes of ordinary text, which stays as it is.
constexpr std::size_t shortest_rule = 16;
// How much darker than their surroundings a rule's two pixels must be together, out of 255.
constexpr int least_contrast = 64;

// One direction in a bitmap: how many pixels it has, and the bytes from one to the next.
struct Axis {
  std::size_t length;
  std::size_t step;
};

int darkness(const std::uint8_t* pixel) { return 255 - image::luma(pixel); }

// Most pixels are, and this is much quicker to tell.
bool is_white(const std::uint8_t* pixel) { return (pixel[0] & pixel[1] & pixel[2]) == 255; }

// Whether the pixel would turn white, although it is the darkest across a line of one or two.
bool is_on_faint_rule(const std::uint8_t* pixel, std::size_t across) {
  const int own = darkness(pixel);
  if (own < least_contrast / 2 || own > 127) return false;
  const int before = darkness(pixel - across);
  const int after = darkness(pixel + across);
  if (before >= own || after > own) return false;
  const int beyond = darkness(before > after ? pixel - 2 * across : pixel + 2 * across);
  const int paper = std::max(std::min(before, after), beyond);
  return 2 * paper < own && own + std::max(before, after) - 2 * paper >= least_contrast;
}

// Looks for a rule through `position` on one line of pixels, and makes it black.
void darken_rule_at(std::uint8_t* line, std::size_t position, Axis along, std::size_t across) {
  const auto on_rule = [&](std::size_t at) {
    return is_on_faint_rule(line + at * along.step, across);
  };
  if (!on_rule(position)) return;
  std::size_t first = position;
  std::size_t end = position + 1;
  while (first > 0 && on_rule(first - 1)) --first;
  while (end < along.length && on_rule(end)) ++end;
  if (end - first < shortest_rule) return;
  for (std::size_t at = first; at < end; ++at) std::fill_n(line + at * along.step, 3, 0);
}

}  // namespace

void darken_thin_rules(const image::Bitmap& bitmap) {
  const Axis row{bitmap.width, image::Bitmap::pixel_size};
  const Axis column{bitmap.height, bitmap.stride()};
  // Every rule crosses one of the columns, or one of the rows, that are examined.
  for (std::size_t y = 2; y + 2 < bitmap.height; ++y) {
    std::uint8_t* line = bitmap.row(y);
    for (std::size_t x = 0; x < bitmap.width; x += shortest_rule) {
      if (!is_white(line + x * row.step)) darken_rule_at(line, x, row, column.step);
    }
  }
  for (std::size_t y = 0; y < bitmap.height; y += shortest_rule) {
    const std::uint8_t* line = bitmap.row(y);
    for (std::size_t x = 2; x + 2 < bitmap.width; ++x) {
      if (is_white(line + x * row.step)) continue;
      darken_rule_at(bitmap.pixels + x * row.step, y, column, row.step);
    }
  }
}

}  // namespace spool::worker
