#include "pdf/view/canvas.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include <spool/pdf/options.hpp>

namespace spool::pdf::view {
namespace {

using CanvasPixel = std::array<std::uint8_t, 4>;
constexpr std::ptrdiff_t canvas_pixel_size = sizeof(CanvasPixel);

CanvasPixel pixel_in(std::uint32_t colour) {
  return {static_cast<std::uint8_t>(colour), static_cast<std::uint8_t>(colour >> 8),
          static_cast<std::uint8_t>(colour >> 16), 0xFF};
}

Region pixels_in(const Bounds& box, const Bounds& clip) {
  const Bounds part = overlap(box, clip);
  if (!has_area(part)) return {};
  const auto edge = [](double place) { return static_cast<int>(std::lround(place)); };
  return {edge(part.x0), edge(part.y0), edge(part.x1) - edge(part.x0),
          edge(part.y1) - edge(part.y0)};
}

void for_each_pixel(const Canvas& canvas, const Bounds& box, auto visit) {
  const Region part = pixels_in(box, canvas.clip);
  for (int y = part.y; y < part.y + part.height; ++y) {
    std::uint8_t* const row = canvas.top_row + y * canvas.stride + part.x * canvas_pixel_size;
    for (int x = 0; x < part.width; ++x) visit(row + x * canvas_pixel_size);
  }
}

// Which of `count` pixels, spread from `from` to `to`, is under the middle of the pixel `at`.
int nearest_pixel(int at, double from, double to, int count) {
  return std::clamp(static_cast<int>((at + 0.5 - from) * count / (to - from)), 0, count - 1);
}

}  // namespace

Bounds overlap(const Bounds& one, const Bounds& other) {
  return {std::max(one.x0, other.x0), std::max(one.y0, other.y0), std::min(one.x1, other.x1),
          std::min(one.y1, other.y1)};
}

void Canvas::fill(const Bounds& box, std::uint32_t colour) const {
  for_each_pixel(*this, box, [ink = pixel_in(colour)](std::uint8_t* pixel) {
    std::memcpy(pixel, ink.data(), ink.size());
  });
}

void Canvas::tint(const Bounds& box, std::uint32_t colour) const {
  for_each_pixel(*this, box, [ink = pixel_in(colour)](std::uint8_t* pixel) {
    // A quarter of the ink covers the ground, so that it shows on a dark page too.
    for (std::size_t at = 0; at < 3; ++at) {
      pixel[at] = static_cast<std::uint8_t>((0xFF + 3 * pixel[at]) * ink[at] / (4 * 0xFF));
    }
  });
}

void Canvas::draw(const Bounds& box, const Page& picture) const {
  const Region part = pixels_in(box, clip);
  if (part.width == 0 || picture.width() == 0) return;
  std::vector<std::ptrdiff_t> offsets;
  for (int x = part.x; x < part.x + part.width; ++x) {
    offsets.push_back(nearest_pixel(x, box.x0, box.x1, picture.width()) * canvas_pixel_size);
  }
  const bool to_size = box.x1 - box.x0 == picture.width() && box.x0 == std::floor(box.x0);
  for (int y = part.y; y < part.y + part.height; ++y) {
    const std::ptrdiff_t row = nearest_pixel(y, box.y0, box.y1, picture.height());
    const std::uint8_t* const from = picture.data() + row * picture.stride();
    std::uint8_t* to = top_row + y * stride + part.x * canvas_pixel_size;
    if (to_size) {
      std::memcpy(to, from + offsets.front(), offsets.size() * sizeof(CanvasPixel));
      continue;
    }
    for (const std::ptrdiff_t offset : offsets) {
      std::memcpy(to, from + offset, sizeof(CanvasPixel));
      to += canvas_pixel_size;
    }
  }
}

}  // namespace spool::pdf::view
