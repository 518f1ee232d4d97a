#include "worker/paint/outline.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace spool::worker {

using layout::Box;
using layout::Point;

Outline::Outline(pdfium::Object* path, const pdfium::Matrix& matrix) {
  const auto segment_at = [&](int at) { return pdfium::FPDFPath_GetPathSegment(path, at); };
  const auto point_of = [&](const auto* segment) {
    pdfium::Point p;
    pdfium::FPDFPathSegment_GetPoint(segment, &p.x, &p.y);
    return Point{matrix.a, matrix.b} * p.x + Point{matrix.c, matrix.d} * p.y +
           Point{matrix.e, matrix.f};
  };
  const auto add = [&](Point point) {
    subpaths_.back().points.push_back(point);
    subpaths_.back().box = united(subpaths_.back().box, box_at(point));
  };
  for (int at = 0, count = pdfium::FPDFPath_CountSegments(path); at < count; ++at) {
    const auto* segment = segment_at(at);
    const int type = pdfium::FPDFPathSegment_GetType(segment);
    const Point point = point_of(segment);
    if (type == pdfium::segment_move || subpaths_.empty()) {
      constexpr std::size_t usual_points = 5;  // As a rectangle has.
      subpaths_.push_back({.box = box_at(point)});
      subpaths_.back().points.reserve(usual_points);
      subpaths_.back().points.push_back(point);
    } else if (type == pdfium::segment_curve && at + 2 < count) {
      const Point start = subpaths_.back().points.back();
      const Point second = point_of(segment_at(++at));
      const Point end = point_of(segment_at(++at));
      for (const float t : {0.25F, 0.5F, 0.75F, 1.0F}) {
        const float s = 1 - t;
        add(start * (s * s * s) + point * (3 * s * s * t) + second * (3 * s * t * t) +
            end * (t * t * t));
      }
    } else {
      add(point);
    }
  }
}

std::optional<Box> Outline::fill_at(Point point, bool even_odd) const {
  int winding = 0;
  Box around;
  for (const auto& [points, box] : subpaths_) {
    if (!box.contains(point)) continue;
    const int before = winding;
    Point from = points.back();
    for (const Point to : points) {
      const bool descends = to.y > point.y;
      if ((from.y > point.y) != descends &&
          (dot(point - from, downwards(to - from)) > 0) == descends) {
        winding += descends ? 1 : -1;
      }
      from = to;
    }
    if (winding != before) around = around.empty() ? box : united(around, box);
  }
  if ((even_odd ? winding % 2 : winding) == 0) return std::nullopt;
  return around;
}

std::optional<Box> Outline::stroke_at(Point point, float width) const {
  std::optional<Box> around;
  for (const auto& [points, box] : subpaths_) {
    for (std::size_t at = 1; at < points.size(); ++at) {
      const Point from = points[at - 1];
      const Point along = points[at] - from;
      const float length = std::sqrt(dot(along, along));
      if (!(length > 0)) continue;
      const float share = std::clamp(dot(point - from, along) / (length * length), 0.0F, 1.0F);
      const Point away = point - (from + along * share);
      if (4 * dot(away, away) > width * width) continue;
      const Point side = downwards(along) * (width / 2 / length);
      for (const Point corner : {from + side, from - side, points[at] + side, points[at] - side}) {
        around = united(around.value_or(box_at(point)), box_at(corner));
      }
    }
  }
  return around;
}

}  // namespace spool::worker
