#pragma once

#include <algorithm>

namespace spool::worker::layout {

/// In points, with y growing downwards. Also serves as a vector.
struct Point {
  float x = 0;
  float y = 0;
};

constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
constexpr Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
constexpr Point operator*(Point a, float factor) { return {a.x * factor, a.y * factor}; }
constexpr float dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }

/// Where the next line lies, for text that runs in `direction`.
constexpr Point downwards(Point direction) { return {-direction.y, direction.x}; }

struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  constexpr float width() const { return right - left; }
  constexpr float height() const { return bottom - top; }
  constexpr bool empty() const { return !(left < right && top < bottom); }
  constexpr Point centre() const { return {(left + right) / 2, (top + bottom) / 2}; }
  constexpr bool contains(Point p) const {
    return p.x >= left && p.x <= right && p.y >= top && p.y <= bottom;
  }
  bool operator==(const Box&) const = default;
};

constexpr Box box_at(Point p) { return {p.x, p.y, p.x, p.y}; }

constexpr Box united(const Box& a, const Box& b) {
  return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right),
          std::max(a.bottom, b.bottom)};
}

constexpr Box grown(const Box& box, float by) {
  return {box.left - by, box.top - by, box.right + by, box.bottom + by};
}

/// Across the line x = 0.
constexpr Box reflected(const Box& box) { return {-box.right, box.top, -box.left, box.bottom}; }

/// Empty if they do not overlap.
constexpr Box intersection(const Box& a, const Box& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

}  // namespace spool::worker::layout
