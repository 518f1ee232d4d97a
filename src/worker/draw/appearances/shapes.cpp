#include "worker/draw/appearances/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "worker/draw/appearances/entries.hpp"
#include "worker/draw/appearances/typesetter.hpp"

namespace spool::worker::appearances {
namespace {

using objects::entry;
using Vertex = std::complex<double>;  // Multiplying by a direction turns it.

constexpr double ending_size = 6;   // In widths of the line, as other viewers draw it.
constexpr double caption_size = 9;  // In points. The file does not say.

std::vector<Vertex> vertices_of(const objects::Object& array) {
  const std::vector<double> numbers = numbers_of(array);
  std::vector<Vertex> points;
  for (std::size_t at = 0; at + 1 < numbers.size(); at += 2) {
    points.emplace_back(numbers[at], numbers[at + 1]);
  }
  return points;
}

Vertex direction_of(Vertex step) { return step == 0.0 ? 1.0 : step / std::abs(step); }

void make_room(Appearance& out, Vertex point, double radius) {
  out.box = {.left = std::min(out.box.left, static_cast<float>(point.real() - radius)),
             .top = std::max(out.box.top, static_cast<float>(point.imag() + radius)),
             .right = std::max(out.box.right, static_cast<float>(point.real() + radius)),
             .bottom = std::min(out.box.bottom, static_cast<float>(point.imag() - radius))};
}

// Draws in the colours and the width that are set.
class Pen {
 public:
  Pen(Appearance& out, double width, bool strokes, bool fills)
      : out_(out),
        size_(ending_size * std::max(width, 1.0)),
        strokes_(strokes && width > 0),
        fills_(fills) {}

  // With the colours and the style of a line, a polyline or a polygon.
  static Pen for_shape(Appearance& out, const objects::Object& annotation) {
    objects::Object colour = entry(annotation, "/C");
    const bool strokes = out.stroke_with(numbers_of(colour)) || colour.isNull();
    const bool fills = out.fill_with(numbers_of(entry(annotation, "/IC")));
    return {out, set_border_style(out, annotation), strokes, fills};
  }

  void draw(const std::vector<Vertex>& points, bool closed = false) {
    for (const Vertex& point : points) add({point}, &point == points.data() ? "m" : "l");
    paint(closed);
  }

  // `names` is one name for the start, or two. The endings are never dashed.
  void draw_endings(const std::vector<Vertex>& points, objects::Object names) {
    out_.content += "[] 0 d\n";
    const bool both = names.isArray() && names.getArrayNItems() == 2;
    draw_ending(name_of(both ? names.getArrayItem(0) : names), points[0], points[1]);
    if (both) draw_ending(name_of(names.getArrayItem(1)), points.back(), points[points.size() - 2]);
  }

  // Half circles along the outside of each edge.
  void draw_cloud(std::vector<Vertex> corners, double intensity) {
    constexpr double diameter_per_intensity = 8;  // In points.
    constexpr double most_arcs = 500;             // For an edge.
    corners.push_back(corners.front());
    double area = 0;
    for (std::size_t at = 1; at < corners.size(); ++at) {
      area += (std::conj(corners[at - 1]) * corners[at]).imag();
    }
    add({corners[0]}, "m");
    for (std::size_t at = 1; at < corners.size(); ++at) {
      const Vertex edge = corners[at] - corners[at - 1];
      const double arcs =
          std::fmin(std::ceil(std::abs(edge) / (diameter_per_intensity * std::max(intensity, 1.0))),
                    most_arcs);
      for (int arc = 0; arc < arcs; ++arc) {
        const Vertex step = edge / arcs;
        const Vertex bulge = step * Vertex(0, area > 0 ? -2.0 / 3 : 2.0 / 3);
        const Vertex start = corners[at - 1] + step * static_cast<double>(arc);
        add({start + bulge, start + step + bulge, start + step}, "c");
      }
    }
    out_.content += "1 j ";
    paint(true);
  }

 private:
  void add(std::initializer_list<Vertex> points, const char* name) {
    for (const Vertex point : points) {
      out_.add({point.real(), point.imag()}, "");
      make_room(out_, point, size_);
    }
    out_.add({}, name);
  }

  void paint(bool closed) {
    const bool fills = closed && fills_;
    out_.add({}, !strokes_ ? (fills ? "f*" : "n") : fills ? "b*" : closed ? "s" : "S");
  }

  void draw_ending(const std::string& name, Vertex tip, Vertex from) {
    const Vertex ahead = direction_of(tip - from) * size_;
    const auto at = [&](double along, double across) {
      return tip + ahead * Vertex(along, across);
    };
    if (name.ends_with("Arrow")) {
      const double back = name.starts_with("/R") ? 0.87 : -0.87;  // The sides are at 30 degrees.
      draw({at(back, 0.5), tip, at(back, -0.5)}, name.ends_with("ClosedArrow"));
    } else if (name == "/Square") {
      draw({at(0.5, 0.5), at(-0.5, 0.5), at(-0.5, -0.5), at(0.5, -0.5)}, true);
    } else if (name == "/Diamond") {
      draw({at(0.5, 0), at(0, 0.5), at(-0.5, 0), at(0, -0.5)}, true);
    } else if (name == "/Butt") {
      draw({at(0, 0.5), at(0, -0.5)});
    } else if (name == "/Slash") {
      draw({at(0.25, 0.43), at(-0.25, -0.43)});
    } else if (name == "/Circle") {
      constexpr double handle = 0.5523;  // Of the radius, for a quarter of a circle.
      Vertex radius = ahead / 2.0;
      add({tip + radius}, "m");
      for (int quarter = 0; quarter < 4; ++quarter) {
        const Vertex next = radius * Vertex(0, 1);
        add({tip + radius + handle * next, tip + next + handle * radius, tip + next}, "c");
        radius = next;
      }
      paint(true);
    }
  }

  Appearance& out_;
  double size_;
  bool strokes_;
  bool fills_;
};

// Returns half the length of the gap that the line must leave for it.
double draw_caption(Appearance& out, const objects::Object& annotation, Vertex middle, Vertex along,
                    pdfium::Document* document) {
  objects::Object wanted = entry(annotation, "/Cap");
  const std::u32string text = letters_of(entry(annotation, "/Contents"));
  if (!wanted.isBool() || !wanted.getBoolValue() || text.empty()) return 0;
  Typesetter typesetter(document, {}, text);
  const Typesetter::Line line = typesetter.line_of(text);
  const double half = line.width * caption_size / 2;
  const bool on_top = name_of(entry(annotation, "/CP")) == "/Top";
  const std::vector<Vertex> offset = vertices_of(entry(annotation, "/CO"));
  if (!offset.empty()) middle += offset[0] * along;
  make_room(out, middle, half + 2 * caption_size);
  out.content += "q 0 g ";
  out.fill_with(numbers_of(entry(annotation, "/C")));
  out.add({along.real(), along.imag(), -along.imag(), along.real(), middle.real(), middle.imag()},
          "cm");
  typesetter.draw(out, line, -half, caption_size * (on_top ? 1.0 : -1.0) / 3, caption_size);
  out.content += "Q\n";
  return on_top || (!offset.empty() && offset[0] != 0.0) ? 0 : half + caption_size / 3;
}

}  // namespace

void draw_line(Appearance& out, const objects::Object& annotation, pdfium::Document* document) {
  std::vector<Vertex> ends = vertices_of(entry(annotation, "/L"));
  if (ends.size() != 2) {
    out.complete = false;
    return;
  }
  Pen pen = Pen::for_shape(out, annotation);
  const Vertex along = direction_of(ends[1] - ends[0]);
  // Leader lines go from the given ends to the line proper, and a little beyond.
  if (const double leader = number_or(entry(annotation, "/LL"), 0); leader != 0) {
    const Vertex side = along * Vertex(0, leader > 0 ? 1 : -1);
    const double gap = number_or(entry(annotation, "/LLO"), 0);
    for (Vertex& end : ends) {
      const Vertex start = end + side * gap;
      end += side * std::abs(leader);
      pen.draw({start, end + side * number_or(entry(annotation, "/LLE"), 0)});
    }
  }
  const Vertex middle = (ends[0] + ends[1]) / 2.0;
  const double gap = draw_caption(out, annotation, middle, along, document);
  if (gap == 0) {
    pen.draw(ends);
  } else if (gap < std::abs(middle - ends[0])) {
    pen.draw({ends[0], middle - along * gap});
    pen.draw({middle + along * gap, ends[1]});
  }
  pen.draw_endings(ends, entry(annotation, "/LE"));
}

void draw_vertices(Appearance& out, const objects::Object& annotation, bool closed) {
  const std::vector<Vertex> points = vertices_of(entry(annotation, "/Vertices"));
  if (points.size() < 2) {
    out.complete = false;
    return;
  }
  Pen pen = Pen::for_shape(out, annotation);
  const objects::Object effect = entry(annotation, "/BE");
  const double intensity = number_or(entry(effect, "/I"), 0);
  if (closed && name_of(entry(effect, "/S")) == "/C" && intensity > 0) {
    return pen.draw_cloud(points, intensity);
  }
  pen.draw(points, closed);
  if (!closed) pen.draw_endings(points, entry(annotation, "/LE"));
}

void draw_callout(Appearance& out, const objects::Object& annotation, double width, bool filled) {
  const std::vector<Vertex> points = vertices_of(entry(annotation, "/CL"));
  if (points.size() < 2 || name_of(entry(annotation, "/IT")) != "/FreeTextCallout") return;
  const pdfium::Rect box = out.box;  // The note's text is placed by it, so it must not grow.
  out.content += "q ";
  if (width == 0) out.add({width = 1}, "w");
  Pen pen(out, width, true, filled);
  pen.draw(points);
  pen.draw_endings(points, entry(annotation, "/LE"));
  out.content += "Q\n";
  out.box = box;
}

void draw_caret(Appearance& out, const objects::Object& annotation) {
  const auto [left, top, right, bottom] = inner_box(out, annotation);
  const double x = (left + right) / 2;
  const double y = (top + bottom) / 2;
  out.fill_with(numbers_of(entry(annotation, "/C")));
  out.add({left, bottom}, "m");
  out.add({x, bottom, x, y, x, top}, "c");
  out.add({x, y, x, bottom, right, bottom}, "c f");
}

}  // namespace spool::worker::appearances
