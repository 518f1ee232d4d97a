#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "worker/layout/tags/tags.hpp"

namespace spool::worker::layout {

/// What a tag and its descendants hold on the page.
struct Extent {
  std::uint32_t end = 0;  ///< Of its descendants.
  std::size_t glyphs = 0;
  std::size_t own_glyphs = 0;
  std::optional<Box> text{};
  std::optional<Box> artwork{};
  Point direction{};  ///< The sum of the directions of its glyphs.
};

inline void unite(std::optional<Box>& box, const std::optional<Box>& more) {
  if (more) box = united(box.value_or(*more), *more);
}

/// A box as it lies on a page that is turned until `direction` points to the right.
inline Box upright(const Box& box, Point direction) {
  const auto corner = [&](float x, float y) {
    return box_at({dot({x, y}, direction), dot({x, y}, downwards(direction))});
  };
  return united(corner(box.left, box.top), corner(box.right, box.bottom));
}

/// The nearest of the four directions along the page's edges.
inline Point squared(Point direction) {
  if (direction.x * direction.x < direction.y * direction.y)
    return {0, direction.y < 0 ? -1.0F : 1.0F};
  return {direction.x < 0 ? -1.0F : 1.0F, 0};
}

}  // namespace spool::worker::layout
