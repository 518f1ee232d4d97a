#include "worker/draw/long_paths.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <vector>

namespace spool::worker {
namespace {

using PathPoint = std::complex<double>;

// In pixels. A piece with one end beyond the limit must be out of view.
constexpr double piece_length = 1024;
// A stroke is limited along its own axes, which may be turned.
constexpr double safe_reach = coordinate_limit * 0.7;
// Beyond this, a float no longer places a point to within a pixel or so.
constexpr double furthest_reach = 1 << 21;

struct PixelBox {
  void add(PathPoint point) {
    left = std::min(left, point.real());
    right = std::max(right, point.real());
    top = std::min(top, point.imag());
    bottom = std::max(bottom, point.imag());
  }
  double reach() const { return std::max({-left, right, -top, bottom}); }
  double diagonal() const { return std::hypot(right - left, bottom - top); }

  double left = HUGE_VAL;
  double right = -HUGE_VAL;
  double top = HUGE_VAL;
  double bottom = -HUGE_VAL;
};

PathPoint mapped(const pdfium::Matrix& m, PathPoint point) {
  return {m.a * point.real() + m.c * point.imag() + m.e,
          m.b * point.real() + m.d * point.imag() + m.f};
}

// A move has one point, a line two and a curve four, from where it starts.
struct PathStep {
  std::vector<PathPoint> points{};
  bool closes = false;
};

// The lines that closing or filling implies are among them.
std::vector<PathStep> steps_of(pdfium::Object* path) {
  int fill = 0;
  int stroke = 0;
  pdfium::FPDFPath_GetDrawMode(path, &fill, &stroke);
  std::vector<PathStep> steps;
  PathPoint start;
  PathPoint last;
  const auto return_to_start = [&] {
    if (last != start) steps.push_back({{last, start}});
    last = start;
  };
  const int count = pdfium::FPDFPath_CountSegments(path);
  int points_of_curve = 0;
  for (int at = 0; at < count; ++at) {
    const pdfium::PathSegment* segment = pdfium::FPDFPath_GetPathSegment(path, at);
    pdfium::Point read;
    pdfium::FPDFPathSegment_GetPoint(segment, &read.x, &read.y);
    const PathPoint point(read.x, read.y);
    const int type = pdfium::FPDFPathSegment_GetType(segment);
    if (type == pdfium::segment_curve && points_of_curve++ % 3 != 0) {
      steps.back().points.push_back(point);
    } else if (type == pdfium::segment_curve || type == pdfium::segment_line) {
      steps.push_back({{last, point}});
    } else {
      if (stroke == 0) return_to_start();
      steps.push_back({{start = point}});
    }
    last = point;
    if (pdfium::FPDFPathSegment_GetClose(segment) != 0) {
      return_to_start();
      steps.back().closes = true;
    }
  }
  if (stroke == 0) return_to_start();
  return steps;
}

PixelBox box_around(const std::vector<PathPoint>& points, const pdfium::Matrix& to_pixels) {
  PixelBox box;
  for (const PathPoint point : points) box.add(mapped(to_pixels, point));
  return box;
}

bool may_bend_in_view(const PathStep& step, const pdfium::Matrix& to_pixels, pdfium::Size page) {
  const PixelBox box = box_around(step.points, to_pixels);
  const PathPoint own = step.points.back() - step.points.front();
  const bool upright = step.points.size() == 2 && (own.real() == 0 || own.imag() == 0) &&
                       (box.left == box.right || box.top == box.bottom);
  return !upright && box.diagonal() > 2 * piece_length && box.right > 0 && box.bottom > 0 &&
         box.left < page.width && box.top < page.height;
}

// With all three shares equal it is a point of the curve, and otherwise a control point of a part.
PathPoint blossom(std::vector<PathPoint> points, std::array<double, 3> shares) {
  for (std::size_t round = 0; points.size() > 1; ++round, points.pop_back()) {
    for (std::size_t at = 0; at + 1 < points.size(); ++at) {
      points[at] += (points[at + 1] - points[at]) * shares[round];
    }
  }
  return points[0];
}

std::vector<PathPoint> part_of(const std::vector<PathPoint>& points, double from, double to) {
  const auto at = [&](std::array<double, 3> shares) { return blossom(points, shares); };
  if (points.size() == 2) return {at({from, from, from}), at({to, to, to})};
  return {at({from, from, from}), at({from, from, to}), at({from, to, to}), at({to, to, to})};
}

void append(pdfium::Object* path, const std::vector<PathPoint>& points, PathPoint shift) {
  const auto at = [&](std::size_t index) { return std::complex<float>(points[index] + shift); };
  const auto end = at(points.size() - 1);
  if (points.size() == 1) {
    pdfium::FPDFPath_MoveTo(path, end.real(), end.imag());
  } else if (points.size() == 2) {
    pdfium::FPDFPath_LineTo(path, end.real(), end.imag());
  } else {
    pdfium::FPDFPath_BezierTo(path, at(1).real(), at(1).imag(), at(2).real(), at(2).imag(),
                              end.real(), end.imag());
  }
}

// A piece may be half as long as it is far from the page, so their number grows with the logarithm.
void append_in_pieces(pdfium::Object* path, const std::vector<PathPoint>& points, PathPoint shift,
                      const pdfium::Matrix& to_pixels, pdfium::Size page) {
  const PixelBox box = box_around(points, to_pixels);
  const double away =
      std::max({-box.right, -box.bottom, box.left - page.width, box.top - page.height});
  if (box.diagonal() <= std::max(piece_length, away / 2)) return append(path, points, shift);
  append_in_pieces(path, part_of(points, 0, 0.5), shift, to_pixels, page);
  append_in_pieces(path, part_of(points, 0.5, 1), shift, to_pixels, page);
}

// No call removes a path's points, and a new object would lack its clip, its patterns and its place
// in a form. So the matrix moves the old points far out of view, and new ones take their place.
void split_path(pdfium::Object* path, const pdfium::Matrix& parent_to_pixels, pdfium::Size page) {
  pdfium::Matrix own{};
  pdfium::FPDFPageObj_GetMatrix(path, &own);
  const pdfium::Matrix to_pixels = own * parent_to_pixels;
  const std::vector<PathStep> steps = steps_of(path);
  const auto may_bend = [&](const PathStep& step) {
    return may_bend_in_view(step, to_pixels, page);
  };
  if (std::ranges::none_of(steps, may_bend)) return;
  PixelBox all{0, page.width, 0, page.height};
  for (const PathStep& step : steps) {
    for (const PathPoint point : step.points) all.add(mapped(to_pixels, point));
  }
  const double pixels_per_unit = std::hypot(to_pixels.a, to_pixels.b);
  if (!(all.reach() < furthest_reach) || pixels_per_unit == 0) return;
  // Along the path's own x, and so far that it is out of view however the limit's axes are turned.
  const auto shift = static_cast<float>(std::ceil(2 * all.diagonal() / pixels_per_unit));
  for (const PathStep& step : steps) {
    if (may_bend(step)) {
      append_in_pieces(path, step.points, shift, to_pixels, page);
    } else {
      append(path, step.points, shift);
    }
    if (step.closes) pdfium::FPDFPath_Close(path);
  }
  const pdfium::Matrix shifted = pdfium::Matrix{1, 0, 0, 1, -shift, 0} * own;
  pdfium::FPDFPageObj_SetMatrix(path, &shifted);
}

void split_paths_in(pdfium::Object* object, const pdfium::Matrix& to_pixels, pdfium::Size page) {
  const int type = pdfium::FPDFPageObj_GetType(object);
  if (type != pdfium::object_path && type != pdfium::object_form) return;
  pdfium::Rect bounds;
  pdfium::FPDFPageObj_GetBounds(object, &bounds.left, &bounds.bottom, &bounds.right, &bounds.top);
  PixelBox box;
  for (const float x : {bounds.left, bounds.right}) {
    for (const float y : {bounds.bottom, bounds.top}) box.add(mapped(to_pixels, {x, y}));
  }
  if (box.reach() < safe_reach) return;
  if (type == pdfium::object_path) return split_path(object, to_pixels, page);
  pdfium::Matrix own{};
  pdfium::FPDFPageObj_GetMatrix(object, &own);
  const int count = pdfium::FPDFFormObj_CountObjects(object);
  for (int at = 0; at < count; ++at) {
    split_paths_in(pdfium::FPDFFormObj_GetObject(object, static_cast<unsigned long>(at)),
                   own * to_pixels, page);
  }
}

}  // namespace

void split_long_paths(pdfium::Page* page, const pdfium::Matrix& to_pixels, pdfium::Size pixels) {
  const int count = pdfium::FPDFPage_CountObjects(page);
  for (int at = 0; at < count; ++at) {
    split_paths_in(pdfium::FPDFPage_GetObject(page, at), to_pixels, pixels);
  }
}

}  // namespace spool::worker
