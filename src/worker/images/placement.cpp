#include "worker/images/placement.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>

// Edges often lie on whole pixels, give or take the rounding of floats. So the arithmetic is
// PDFium's, step by step.

namespace spool::worker::images {
namespace {

using pdfium::Matrix;
using pdfium::Object;
using pdfium::Point;
using protocol::Rect;

Point moved(const Matrix& m, Point point) {
  return {m.a * point.x + m.c * point.y + m.e, m.b * point.x + m.d * point.y + m.f};
}

// Nothing if a point is so far away that a float has no fractions there.
std::optional<Rect> pixels_around(std::span<const Point> points) {
  const auto is_near = [](Point point) { return std::abs(point.x) + std::abs(point.y) < 1e6F; };
  if (!std::ranges::all_of(points, is_near)) return std::nullopt;
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
  const int x = static_cast<int>(std::floor(left.x));
  const int y = static_cast<int>(std::floor(top.y));
  return Rect{x, y, static_cast<int>(std::ceil(right.x)) - x,
              static_cast<int>(std::ceil(bottom.y)) - y};
}

Rect overlap(Rect a, Rect b) {
  const int x = std::max(a.x, b.x);
  const int y = std::max(a.y, b.y);
  return {x, y, std::max(std::min(a.x + a.width, b.x + b.width) - x, 0),
          std::max(std::min(a.y + a.height, b.y + b.height) - y, 0)};
}

// PDFium clips to whole pixels only if a path is exactly an upright rectangle, and closed.
std::optional<Rect> clip_rectangle(pdfium::ClipPath* clip, int path, const Matrix& to_pixels) {
  const int count = pdfium::FPDFClipPath_CountPathSegments(clip, path);
  if (count != 5) return std::nullopt;
  std::array<Point, 5> points;
  for (int i = 0; i < count; ++i) {
    const pdfium::PathSegment* segment = pdfium::FPDFClipPath_GetPathSegment(clip, path, i);
    Point& point = points[static_cast<std::size_t>(i)];
    if (pdfium::FPDFPathSegment_GetPoint(segment, &point.x, &point.y) == 0 ||
        (i > 0 && pdfium::FPDFPathSegment_GetType(segment) != pdfium::segment_line)) {
      return std::nullopt;
    }
  }
  const auto same = [&](std::size_t i, std::size_t j) {
    return points[i].x == points[j].x && points[i].y == points[j].y;
  };
  if (!same(0, 4) || same(0, 2) || same(1, 3)) return std::nullopt;
  for (Point& point : points) point = moved(to_pixels, point);
  for (std::size_t i = 0; i < 4; ++i) {
    const Point next = points[(i + 1) % 4];
    if (points[i].x != next.x && points[i].y != next.y) return std::nullopt;
  }
  return pixels_around(std::array{points[0], points[2]});
}

std::optional<Rect> clipped(Rect visible, Object* object, const Matrix& to_pixels) {
  pdfium::ClipPath* clip = pdfium::FPDFPageObj_GetClipPath(object);
  if (clip == nullptr) return std::nullopt;
  for (int path = pdfium::FPDFClipPath_CountPaths(clip) - 1; path >= 0; --path) {
    const std::optional<Rect> rectangle = clip_rectangle(clip, path, to_pixels);
    if (!rectangle) return std::nullopt;
    visible = overlap(visible, *rectangle);
  }
  return visible;
}

// PDFium gives white for a colour that paints nothing, and may give black for one that a form's
// caller has set.
std::optional<std::uint32_t> fill_of(Object* object, bool caller_is_black) {
  unsigned red = 0;
  unsigned green = 0;
  unsigned blue = 0;
  unsigned alpha = 0;
  if (pdfium::FPDFPageObj_GetFillColor(object, &red, &green, &blue, &alpha) == 0)
    return std::nullopt;
  const std::uint32_t colour = red << 16U | green << 8U | blue;
  if (colour == 0xFFFFFF || (colour == 0 && !caller_is_black)) return std::nullopt;
  return colour;
}

class Walk {
 public:
  /// `clip` is nothing where no image can be a candidate.
  void visit(Object* object, const Matrix& to_pixels, std::optional<Rect> clip,
             bool caller_is_black) {
    const std::size_t number = outline.entries.size();
    outline.entries.push_back({object});
    ++outline.complexity;
    if (pdfium::FPDFPageObj_HasTransparency(object) != 0) {
      outline.under_transparency = outline.images;
      clip.reset();
    }
    const int type = pdfium::FPDFPageObj_GetType(object);
    if (type == pdfium::object_path) {
      outline.complexity += static_cast<unsigned>(pdfium::FPDFPath_CountSegments(object)) / 8;
    } else if (type == pdfium::object_text) {
      // No call tells which of the later objects such text clips.
      text_clips_ |= pdfium::FPDFTextObj_GetTextRenderMode(object) > pdfium::text_mode_invisible;
    }
    if (type != pdfium::object_image && type != pdfium::object_form) return;

    Matrix own{};
    pdfium::FPDFPageObj_GetMatrix(object, &own);
    if (text_clips_) clip.reset();
    if (clip) clip = clipped(*clip, object, to_pixels);
    const std::optional<std::uint32_t> fill = fill_of(object, caller_is_black);
    if (type == pdfium::object_form) return visit_form(number, own * to_pixels, clip, fill == 0U);
    const std::size_t ordinal = outline.images++;
    unsigned width = 0;
    unsigned height = 0;
    pdfium::FPDFImageObj_GetImagePixelSize(object, &width, &height);
    if (!clip || std::min(width, height) == 0 || std::max(width, height) > 65535) return;
    if (const std::optional<Placement> place = place_image(own * to_pixels, *clip)) {
      outline.candidates.push_back({number, static_cast<int>(width), static_cast<int>(height),
                                    *place, own * to_pixels, ordinal, fill});
    }
  }

  Outline outline;

 private:
  // PDFium's parser bounds the depth.
  void visit_form(std::size_t number, const Matrix& to_pixels, std::optional<Rect> clip,
                  bool is_black) {
    Object* const form = outline.entries[number].object;
    const int count = pdfium::FPDFFormObj_CountObjects(form);
    for (int i = 0; i < count; ++i) {
      visit(pdfium::FPDFFormObj_GetObject(form, static_cast<unsigned long>(i)), to_pixels, clip,
            is_black);
    }
    const bool opened = !outline.candidates.empty() && outline.candidates.back().entry > number;
    outline.entries[number].opened = opened;
    if (!opened) outline.entries.resize(number + 1);
  }

  bool text_clips_ = false;
};

}  // namespace

std::optional<Placement> place_image(const Matrix& to_pixels, Rect clip) {
  const Matrix& m = to_pixels;
  const std::optional<Rect> whole = pixels_around(
      std::array{moved(m, {0, 0}), moved(m, {0, 1}), moved(m, {1, 0}), moved(m, {1, 1})});
  if (!whole) return std::nullopt;
  const Rect visible = overlap(*whole, clip);
  // Whether PDFium draws a sliver at all hangs on other rounding.
  if (visible.width < 4 || visible.height < 4) return std::nullopt;
  // PDFium ignores a slant of under half a pixel.
  const auto is_slight = [](float slant, float side) {
    return std::abs(slant) < 0.5F && std::abs(slant) < std::abs(side) / 20;
  };
  if (is_slight(m.b, m.a) && is_slight(m.c, m.d)) {
    return Placement{*whole, visible, false, (m.a < 0), (m.d > 0)};
  }
  if (is_slight(m.a, m.b) && is_slight(m.d, m.c)) {
    return Placement{*whole, visible, true, m.c > 0, m.b < 0};
  }
  return std::nullopt;
}

Outline make_outline(pdfium::Page* page, const Matrix& to_pixels, int width, int height) {
  Walk walk;
  const int count = pdfium::FPDFPage_CountObjects(page);
  for (int i = 0; i < count; ++i) {
    walk.visit(pdfium::FPDFPage_GetObject(page, i), to_pixels, Rect{0, 0, width, height}, true);
  }
  return std::move(walk.outline);
}

}  // namespace spool::worker::images
