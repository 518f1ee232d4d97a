#include "worker/draw/page_matrix.hpp"

#include "worker/pdfium/page.hpp"

namespace spool::worker {
namespace {

using pdfium::Matrix;

// From the page's own coordinates to points from the bottom left of the page as it is shown.
Matrix upright(const pdfium::Rect& box, int quarter_turns) {
  switch (quarter_turns) {
    case 1: return {0, -1, 1, 0, -box.bottom, box.right};
    case 2: return {-1, 0, 0, -1, box.right, box.top};
    case 3: return {0, 1, -1, 0, box.top, -box.left};
    default: return {1, 0, 0, 1, -box.left, -box.bottom};
  }
}

Matrix upright(pdfium::Page* page) {
  pdfium::Rect box;
  pdfium::FPDF_GetPageBoundingBox(page, &box);
  return upright(box, pdfium::FPDFPage_GetRotation(page));
}

pdfium::Size size_of(pdfium::Page* page) {
  return {pdfium::FPDF_GetPageWidthF(page), pdfium::FPDF_GetPageHeightF(page)};
}

// From points on the page as it is shown, to pixels.
Matrix onto_bitmap(pdfium::Size points, pdfium::Size pixels, int quarter_turns) {
  const auto [across, up] = points;
  const auto [width, height] = pixels;
  switch (quarter_turns) {
    case 1: return {0, height / across, width / up, 0, 0, 0};
    case 2: return {-width / across, 0, 0, height / up, width, 0};
    case 3: return {0, -height / across, -width / up, 0, width, height};
    default: return {width / across, 0, 0, -height / up, 0, height};
  }
}

}  // namespace

Matrix page_to_pixels(pdfium::Page* page, int width, int height, int quarter_turns) {
  const pdfium::Size pixels{static_cast<float>(width), static_cast<float>(height)};
  return upright(page) * onto_bitmap(size_of(page), pixels, quarter_turns);
}

Matrix matrix_to_shown_points(pdfium::Page* page, int quarter_turns) {
  const pdfium::Size points = size_of(page);
  const pdfium::Size turned{points.height, points.width};
  return upright(page) *
         onto_bitmap(points, quarter_turns % 2 == 0 ? points : turned, quarter_turns);
}

Matrix matrix_to_shown_points(const LoadedPage& page, int quarter_turns) {
  const float unit = page.owner().user_unit(page.index());
  return matrix_to_shown_points(page.handle(), quarter_turns) * Matrix{unit, 0, 0, unit, 0, 0};
}

Matrix matrix_to_shown_points(const pdfium::Rect& box, int quarter_turns) {
  const float height = quarter_turns % 2 == 0 ? box.top - box.bottom : box.right - box.left;
  return upright(box, quarter_turns) * Matrix{1, 0, 0, -1, 0, height};
}

Matrix matrix_for_whole_page(pdfium::Page* page, int width, int height, int quarter_turns) {
  const pdfium::Size points = size_of(page);
  const Matrix scale =
      onto_bitmap(points, {static_cast<float>(width), static_cast<float>(height)}, quarter_turns);
  const Matrix wanted = upright(page) * scale;

  // PDFium flips the page before it applies our matrix. That leaves the scale exact, and we make up
  // for what it does to the offset.
  Matrix ours{scale.a, scale.b, -scale.c, -scale.d, 0, 0};
  const Matrix unshifted = upright(page) * onto_bitmap(points, points, 0) * ours;
  ours.e = wanted.e - unshifted.e;
  ours.f = wanted.f - unshifted.f;
  return ours;
}

}  // namespace spool::worker
