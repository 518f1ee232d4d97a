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

// The whole pixels that cover the area. The slack is as in to_pixels().
Rect covering(const Area& area, double dpi) {
  const auto first = [dpi](double points) {
    const double pixels = std::floor(points * dpi / points_per_inch + 0.001);
    return static_cast<std::int32_t>(std::min(pixels, max_page_side + 1.0));
  };
  const std::int32_t x = first(area.left);
  const std::int32_t y = first(area.top);
  return {x, y, std::max(to_pixels(area.right, dpi) - x, 1),
          std::max(to_pixels(area.bottom, dpi) - y, 1)};
}

bool valid(const Area& area) noexcept {
  return area.left >= 0 && area.top >= 0 && area.right >= area.left && area.bottom >= area.top &&
         std::isfinite(area.right) && std::isfinite(area.bottom);
}

}  // namespace

Geometry geometry_of(const pdf::PageRequest& request, std::int64_t max_pixels) noexcept {
  Geometry geometry{.width = request.width,
                    .height = request.height,
                    .max_side = request.max_side,
                    .quarter_turns = static_cast<std::uint8_t>((request.rotate / 90 % 4 + 4) % 4),
                    .max_pixels = max_pixels,
                    .stretch = request.stretch};
  if (request.dpi) geometry.dpi = *request.dpi;
  if (const pdf::Region& region = request.region; region != pdf::Region{}) {
    geometry.region = Rect{region.x, region.y, region.width, region.height};
  }
  if (const pdf::Crop& crop = request.crop; crop != pdf::Crop{}) {
    const auto edge = [](double points) {
      return static_cast<float>(std::clamp<double>(points, -1, std::numeric_limits<float>::max()));
    };
    geometry.crop = {edge(crop.x), edge(crop.y), edge(crop.x + crop.width),
                     edge(crop.y + crop.height)};
  }
  return geometry;
}

PageSize turned(PageSize page, int quarter_turns) noexcept {
  if (quarter_turns % 2 == 1) std::swap(page.width, page.height);
  return page;
}

bool valid(const Geometry& geometry) noexcept {
  const Rect region = geometry.region.value_or(Rect{0, 0, 1, 1});
  return std::isfinite(geometry.dpi) && geometry.dpi > 0 && geometry.width >= 0 &&
         geometry.height >= 0 && geometry.max_side >= 0 && geometry.quarter_turns < 4 &&
         geometry.max_pixels > 0 && region.x >= 0 && region.y >= 0 && region.width > 0 &&
         region.height > 0 && (!geometry.crop || (!geometry.region && valid(*geometry.crop))) &&
         (!geometry.stretch || (geometry.width > 0 && geometry.height > 0));
}

Layout lay_out(PageSize page, const Geometry& geometry) noexcept {
  const auto [width, height] = turned(page, geometry.quarter_turns);

  Layout layout{.dpi = geometry.dpi};
  if (geometry.width > 0 || geometry.height > 0) {
    layout.dpi = std::min(dpi_to_fit(width, geometry.width), dpi_to_fit(height, geometry.height));
  }
  const double longer = std::max(width, height);
  if (geometry.max_side > 0 && (to_pixels(longer, layout.dpi) > geometry.max_side ||
                                to_pixels(longer, layout.dpi) > max_page_side)) {
    layout.dpi = std::min(layout.dpi, dpi_to_fit(longer, geometry.max_side));
  }
  layout.vertical_dpi = layout.dpi;
  if (geometry.stretch) {
    layout.dpi = dpi_to_fit(width, geometry.width);
    layout.vertical_dpi = dpi_to_fit(height, geometry.height);
  }
  layout.page_width = to_pixels(width, layout.dpi);
  layout.page_height = to_pixels(height, layout.vertical_dpi);

  Rect& output = layout.output;
  output = geometry.region.value_or(Rect{0, 0, layout.page_width, layout.page_height});
  if (geometry.crop) output = covering(*geometry.crop, layout.dpi);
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
