#include "worker/draw/annotations.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string>
#include <vector>

#include "worker/pdfium/fields.hpp"

namespace spool::worker {
namespace {

using pdfium::Annotation;

constexpr const char* simplified_key = "SpoolSimplified";

bool has_key(Annotation* annotation, const char* key) {
  return pdfium::FPDFAnnot_HasKey(annotation, key) != 0;
}

std::vector<pdfium::Point> outline_of(Annotation* annotation, int subtype) {
  if (subtype == pdfium::annotation_line) {
    std::vector<pdfium::Point> ends(2);
    if (pdfium::FPDFAnnot_GetLine(annotation, &ends[0], &ends[1]) == 0) ends.clear();
    return ends;
  }
  std::vector<pdfium::Point> points(pdfium::FPDFAnnot_GetVertices(annotation, nullptr, 0));
  pdfium::FPDFAnnot_GetVertices(annotation, points.data(),
                                static_cast<unsigned long>(points.size()));
  return points;
}

std::string operation(std::initializer_list<double> operands, const char* name) {
  std::string text;
  for (const double operand : operands) text += std::to_string(operand) + ' ';
  return text + name + '\n';
}

std::string colour_operation(Annotation* annotation, int which, const char* name) {
  unsigned red = 0;
  unsigned green = 0;
  unsigned blue = 0;
  unsigned alpha = 0;
  pdfium::FPDFAnnot_GetColor(annotation, which, &red, &green, &blue, &alpha);
  return operation({red / 255.0, green / 255.0, blue / 255.0}, name);
}

std::string appearance_for(Annotation* line, const std::vector<pdfium::Point>& points,
                           bool closed) {
  float radius = 0;
  float width = 1;
  pdfium::FPDFAnnot_GetBorder(line, &radius, &radius, &width);
  // PDFium puts the annotation's opacity into a graphics state of this name.
  std::string content = "/GS gs\n" + operation({width}, "w") +
                        colour_operation(line, pdfium::colour_of_border, "RG") +
                        colour_operation(line, pdfium::colour_of_interior, "rg");
  for (const pdfium::Point& point : points) {
    content += operation({point.x, point.y}, &point == points.data() ? "m" : "l");
  }
  return content + (!closed ? "S" : has_key(line, "IC") ? "b*" : "s");
}

// Links, pop-ups and media have nothing to show of their own.
bool is_markup(int subtype) {
  return subtype == pdfium::annotation_text || subtype == pdfium::annotation_redact ||
         (subtype >= pdfium::annotation_free_text && subtype <= pdfium::annotation_sound &&
          subtype != pdfium::annotation_popup);
}

bool is_drawn_wrongly(Annotation* annotation) {
  const int subtype = pdfium::FPDFAnnot_GetSubtype(annotation);
  if (subtype == pdfium::annotation_widget) return shows_wrong_value(annotation);
  if (!is_markup(subtype)) return false;
  // By now PDFium has made an appearance for each kind that it knows.
  return !has_key(annotation, "AP") || has_key(annotation, simplified_key);
}

bool is_shown(Annotation* annotation) {
  constexpr int hiding = pdfium::annotation_flag_hidden | pdfium::annotation_flag_no_view;
  pdfium::Rect box;
  pdfium::FPDFAnnot_GetRect(annotation, &box);
  return (pdfium::FPDFAnnot_GetFlags(annotation) & hiding) == 0 &&
         (box.left != box.right || box.top != box.bottom);
}

}  // namespace

void make_lines_drawable(pdfium::Page* page) {
  const int count = pdfium::FPDFPage_GetAnnotCount(page);
  for (int index = 0; index < count; ++index) {
    const pdfium::Owned<Annotation> line(pdfium::FPDFPage_GetAnnot(page, index));
    const int subtype = pdfium::FPDFAnnot_GetSubtype(line.get());
    const bool is_line = subtype == pdfium::annotation_line ||
                         subtype == pdfium::annotation_polygon ||
                         subtype == pdfium::annotation_polyline;
    if (!is_line || has_key(line.get(), "AP")) continue;
    const std::vector<pdfium::Point> points = outline_of(line.get(), subtype);
    if (points.size() < 2) continue;
    const std::string content =
        appearance_for(line.get(), points, subtype == pdfium::annotation_polygon);
    pdfium::FPDFAnnot_SetAP(line.get(), pdfium::appearance_normal,
                            std::u16string(content.begin(), content.end()).c_str());
    // PDFium has no call that reads a border style, arrowheads, a caption or leader lines.
    if (std::ranges::any_of(std::array{"BS", "BE", "LE", "Cap", "LL"},
                            [&](const char* key) { return has_key(line.get(), key); })) {
      pdfium::FPDFAnnot_SetStringValue(line.get(), simplified_key, u"");
    }
  }
}

bool misses_an_annotation(pdfium::Page* page) {
  const int count = pdfium::FPDFPage_GetAnnotCount(page);
  for (int index = 0; index < count; ++index) {
    const pdfium::Owned<Annotation> annotation(pdfium::FPDFPage_GetAnnot(page, index));
    if (is_drawn_wrongly(annotation.get()) && is_shown(annotation.get())) return true;
  }
  return false;
}

}  // namespace spool::worker
