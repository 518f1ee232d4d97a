#pragma once

#include "worker/layout/geometry.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker {

inline layout::Point transformed(const pdfium::Matrix& m, float x, float y) {
  return {m.a * x + m.c * y + m.e, m.b * x + m.d * y + m.f};
}

/// The smallest box around the transformed rectangle.
inline layout::Box transformed(const pdfium::Matrix& m, const pdfium::Rect& rect) {
  const auto corner = [&](float x, float y) { return box_at(transformed(m, x, y)); };
  return united(united(corner(rect.left, rect.top), corner(rect.right, rect.top)),
                united(corner(rect.left, rect.bottom), corner(rect.right, rect.bottom)));
}

}  // namespace spool::worker
