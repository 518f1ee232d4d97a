#include "protocol/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace spool::protocol {
namespace {

constexpr double points_per_inch = 72;

std::int32_t to_pixels(double points, double dpi) {
  // The slack keeps rounding error from adding a pixel to a size that should be a whole number.
  const double pixels = std::ceil(points * dpi / points_per_inch - 0.001);
  return static_cast<std::int32_t>(std::clamp(pixels, 1.0, max_page_side + 1.0));
}

double dpi_to_fit(double points, std::int32_t pixels) {
  return pixels > 0 ? pixels * points_per_inch / points : std::numeric_limits<double>::infinity();
}

}  // namespace

bool valid(const Geometry& geometry) noexcept {
  const Rect region = geometry.region.value_or(Rect{0, 0, 1, 1});
  return std::isfinite(geometry.dpi) && geometry.dpi > 0 && geometry.width >= 0 &&
         geometry.height >= 0 && geometry.max_side >= 0 && geometry.quarter_turns < 4 &&
         geometry.max_pixels > 0 && region.x >= 0 && region.y >= 0 && region.width > 0 &&
         region.height > 0;
}

Layout lay_out(PageSize page, const Geometry& geometry) noexcept {
  double width = page.width;
  double height = page.height;
  if (geometry.quarter_turns % 2 == 1) std::swap(width, height);

  Layout layout{.dpi = geometry.dpi};
  if (geometry.width > 0 || geometry.height > 0) {
    layout.dpi = std::min(dpi_to_fit(width, geometry.width), dpi_to_fit(height, geometry.height));
  }
  const double longer = std::max(width, height);
  if (geometry.max_side > 0 && (to_pixels(longer, layout.dpi) > geometry.max_side ||
                                to_pixels(longer, layout.dpi) > max_page_side)) {
    layout.dpi = std::min(layout.dpi, dpi_to_fit(longer, geometry.max_side));
  }
  layout.page_width = to_pixels(width, layout.dpi);
  layout.page_height = to_pixels(height, layout.dpi);

  Rect& output = layout.output;
  output = geometry.region.value_or(Rect{0, 0, layout.page_width, layout.page_height});
  output.width = std::clamp(layout.page_width - output.x, 0, output.width);
  output.height = std::clamp(layout.page_height - output.y, 0, output.height);

  if (std::max(layout.page_width, layout.page_height) > max_page_side ||
      std::int64_t{output.width} * output.height > geometry.max_pixels) {
    layout.verdict = Layout::Verdict::too_large;
  } else if (output.width == 0 || output.height == 0) {
    layout.verdict = Layout::Verdict::region_outside;
  }
  return layout;
}

}  // namespace spool::protocol
