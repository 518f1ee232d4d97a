#pragma once

#include <optional>
#include <vector>

#include "worker/layout/geometry.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker {

/// A path as polygons.
class Outline {
 public:
  /// `matrix` leads from the path's own space to that of the points below.
  Outline(pdfium::Object* path, const pdfium::Matrix& matrix);

  /// If a fill paints the point, the box of the subpath around it.
  std::optional<layout::Box> fill_at(layout::Point point, bool even_odd) const;
  /// If a stroke of this width paints the point, the box of that stretch of the stroke.
  std::optional<layout::Box> stroke_at(layout::Point point, float width) const;

  struct Subpath {
    std::vector<layout::Point> points{};
    layout::Box box{};
  };
  const std::vector<Subpath>& subpaths() const { return subpaths_; }

 private:
  std::vector<Subpath> subpaths_;
};

}  // namespace spool::worker
