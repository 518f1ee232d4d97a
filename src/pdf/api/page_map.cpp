#include <spool/pdf/page_map.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "protocol/geometry.hpp"

namespace spool::pdf {
namespace {

Point turned_clockwise(Point point, PageSize size, int quarter_turns) {
  for (int turn = 0; turn < quarter_turns; ++turn) {
    point = {size.height - point.y, point.x};
    std::swap(size.width, size.height);
  }
  return point;
}

Bounds spanned_by(Point one, Point other) {
  return {std::min(one.x, other.x), std::min(one.y, other.y), std::max(one.x, other.x),
          std::max(one.y, other.y)};
}

}  // namespace

PageMap::PageMap(PageSize size, const PageRequest& request) : size_(size) {
  validate(request);
  for (const double side : {size.width, size.height}) {
    using Limits = std::numeric_limits<float>;
    if (!(side >= Limits::min() && side <= Limits::max())) {
      throw std::invalid_argument("spool: a page's width and height must be above 0, and finite");
    }
  }
  const protocol::Geometry geometry =
      protocol::geometry_of(request, std::numeric_limits<std::int64_t>::max());
  quarter_turns_ = geometry.quarter_turns;
  pixels_ = turned_ = quarter_turns_ % 2 == 0 ? size : PageSize{size.height, size.width};
  if (!request.image) return;
  const protocol::Layout layout = protocol::lay_out(
      {static_cast<float>(size.width), static_cast<float>(size.height)}, geometry);
  pixels_ = {static_cast<double>(layout.page_width), static_cast<double>(layout.page_height)};
  corner_ = {static_cast<double>(layout.output.x), static_cast<double>(layout.output.y)};
}

Point PageMap::to_pixels(Point points) const noexcept {
  const auto [x, y] = turned_clockwise(points, size_, quarter_turns_);
  return {x * (pixels_.width / turned_.width) - corner_.x,
          y * (pixels_.height / turned_.height) - corner_.y};
}

Point PageMap::to_points(Point pixels) const noexcept {
  return turned_clockwise({(pixels.x + corner_.x) * (turned_.width / pixels_.width),
                           (pixels.y + corner_.y) * (turned_.height / pixels_.height)},
                          turned_, (4 - quarter_turns_) % 4);
}

Bounds PageMap::to_pixels(const Bounds& points) const noexcept {
  return spanned_by(to_pixels(Point{points.x0, points.y0}), to_pixels(Point{points.x1, points.y1}));
}

Bounds PageMap::to_points(const Bounds& pixels) const noexcept {
  return spanned_by(to_points(Point{pixels.x0, pixels.y0}), to_points(Point{pixels.x1, pixels.y1}));
}

}  // namespace spool::pdf
