#pragma once

#include <cstddef>
#include <cstdint>

#include <spool/pdf/page.hpp>

namespace spool::pdf::view {

/// What the two have in common. Its edges may cross.
Bounds overlap(const Bounds& one, const Bounds& other);
inline bool has_area(const Bounds& box) { return box.x0 < box.x1 && box.y0 < box.y1; }

/// Paints on the program's pixels, within `clip`. Colours are 0xRRGGBB.
struct Canvas {
  std::uint8_t* top_row = nullptr;
  std::ptrdiff_t stride = 0;
  Bounds clip{};

  Canvas within(const Bounds& box) const { return {top_row, stride, overlap(clip, box)}; }
  void fill(const Bounds& box, std::uint32_t colour) const;
  /// As a highlighter pen does: white becomes the colour, and black stays.
  void tint(const Bounds& box, std::uint32_t colour) const;
  /// Stretches the picture if the box has another size.
  void draw(const Bounds& box, const Page& picture) const;
};

}  // namespace spool::pdf::view
