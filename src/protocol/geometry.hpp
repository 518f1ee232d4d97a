#pragma once

#include <cstdint>
#include <optional>

#include <spool/pdf/request.hpp>

namespace spool::protocol {

/// In points, after the page's own /Rotate. Both are 0 for a page that cannot be read.
struct PageSize {
  float width = 0;
  float height = 0;
  bool operator==(const PageSize&) const = default;
};

/// In pixels, from the top left.
struct Rect {
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t width = 0;
  std::int32_t height = 0;
  bool operator==(const Rect&) const = default;
};

/// In points, from the top left of the page as it is shown.
struct Area {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
  bool operator==(const Area&) const = default;
};

/// How large a page comes out, and which part of it. For the three sides, 0 means not given.
struct Geometry {
  double dpi = 150;        ///< Ignored if a width or a height is given.
  std::int32_t width = 0;  ///< One or both sides of a box that the turned page is fitted into.
  std::int32_t height = 0;
  std::int32_t max_side = 0;              ///< Only shrinks.
  std::uint8_t quarter_turns = 0;         ///< Clockwise, 0 to 3.
  std::optional<Rect> region{};           ///< Of the scaled and turned page; cut to its edges.
  std::int64_t max_pixels = 400'000'000;  ///< For the output, which is the region if there is one.
  std::optional<Area> crop{};             ///< In place of a region.
  bool stretch = false;  ///< The page fills the box of `width` and `height`, which are both given.
  bool is_partial() const { return region || crop; }
  bool operator==(const Geometry&) const = default;
};

struct Layout {
  enum class Verdict { ok, too_large, region_outside };
  Verdict verdict = Verdict::ok;
  std::int32_t page_width = 0;  ///< The whole page in pixels, capped at max_page_side + 1.
  std::int32_t page_height = 0;
  Rect output{};            ///< The part to draw. Set for too_large too, for the message.
  double dpi = 0;           ///< The resolution that results, across.
  double vertical_dpi = 0;  ///< It differs only for a stretched page.
};

/// PDFium places things with floats, which past this cannot tell one pixel from the next.
inline constexpr std::int32_t max_page_side = 1 << 24;

/// The geometry that a request asks for.
Geometry geometry_of(const pdf::PageRequest& request, std::int64_t max_pixels) noexcept;

/// Whether every field is in its range.
bool valid(const Geometry& geometry) noexcept;

/// The size of a page after these turns.
PageSize turned(PageSize page, int quarter_turns) noexcept;

/// The one rule for output sizes: the worker draws by it, and the parent checks by it.
/// The geometry must be valid, and the page's sides finite and above 0.
Layout lay_out(PageSize page, const Geometry& geometry) noexcept;

}  // namespace spool::protocol
