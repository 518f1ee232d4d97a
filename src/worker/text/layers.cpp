#include "worker/text/layers.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "worker/draw/page_matrix.hpp"
#include "worker/text/transform.hpp"

// No call of PDFium tells whether a layer is on, but its renderer knows. So each layer lends its
// mark to a small black square beside the page, and the squares that do not show are the answer.

namespace spool::worker {
namespace {

constexpr int square_side = 4;
constexpr int squares_across = 64;
constexpr std::size_t squares_at_once = std::size_t{squares_across} * 8;
constexpr int sheet_width = square_side * squares_across;
constexpr int sheet_height = square_side * squares_at_once / squares_across;
constexpr float sheet_corner = -20'000;

// Rectangles that are on the page for as long as this lives.
class Squares {
 public:
  explicit Squares(pdfium::Page* page) : page_(page) {}
  Squares(const Squares&) = delete;
  Squares& operator=(const Squares&) = delete;
  ~Squares() {
    for (pdfium::Object* square : squares_) {
      if (pdfium::FPDFPage_RemoveObject(page_, square) != 0) pdfium::FPDFPageObj_Destroy(square);
    }
  }

  pdfium::Object* add(pdfium::Point corner, pdfium::Size size, unsigned grey) {
    constexpr int fill_by_winding = 2;
    pdfium::Object*& square = squares_.emplace_back();
    square = pdfium::FPDFPageObj_CreateNewRect(sheet_corner + corner.x, sheet_corner + corner.y,
                                               size.width, size.height);
    pdfium::FPDFPageObj_SetFillColor(square, grey, grey, grey, 255);
    pdfium::FPDFPath_SetDrawMode(square, fill_by_winding, 0);
    pdfium::FPDFPage_InsertObject(page_, square);
    return square;
  }

 private:
  pdfium::Page* page_;
  std::vector<pdfium::Object*> squares_;
};

// PDFium applies a caller's matrix after its own, so this one undoes that.
pdfium::Matrix onto_sheet(pdfium::Page* page) {
  const pdfium::Matrix shown = matrix_to_shown_points(page, 0);
  pdfium::Matrix back{shown.a, shown.c, shown.b, shown.d, 0, 0};  // It only turns and flips.
  const layout::Point shift = transformed(back, shown.e, shown.f);
  back.e = -shift.x - sheet_corner;
  back.f = -shift.y - sheet_corner;
  return back;
}

pdfium::Point corner_of(std::size_t square) {
  const std::size_t row = square / squares_across;
  return {static_cast<float>(square % squares_across * square_side),
          static_cast<float>(row * square_side)};
}

// It starts out black, so that a failure to draw hides nothing.
std::vector<std::uint32_t> draw_sheet(pdfium::Page* page) {
  std::vector<std::uint32_t> pixels(std::size_t{sheet_width} * sheet_height);
  const pdfium::Owned<pdfium::Bitmap> sheet(pdfium::FPDFBitmap_CreateEx(
      sheet_width, sheet_height, pdfium::bitmap_bgrx, pixels.data(), sheet_width * 4));
  const pdfium::Matrix matrix = onto_sheet(page);
  const pdfium::Rect clip{0, 0, sheet_width, sheet_height};
  pdfium::FPDF_RenderPageBitmapWithMatrix(sheet.get(), page, &matrix, &clip, 0);
  return pixels;
}

}  // namespace

std::unordered_set<pdfium::Mark*> hidden_layers(pdfium::Page* page,
                                                const std::unordered_set<pdfium::Mark*>& layers) {
  std::unordered_set<pdfium::Mark*> hidden;
  if (layers.empty()) return hidden;
  const std::vector<pdfium::Mark*> marks(layers.begin(), layers.end());
  // The squares serve many marks in turn, because removing one searches the whole page.
  Squares on_page(page);
  on_page.add({}, {sheet_width, sheet_height}, 255);
  std::vector<pdfium::Object*> squares(std::min(marks.size(), squares_at_once));
  for (std::size_t at = 0; at < squares.size(); ++at) {
    squares[at] = on_page.add(corner_of(at), {square_side, square_side}, 0);
  }
  for (std::size_t first = 0; first < marks.size(); first += squares.size()) {
    const std::size_t count = std::min(squares.size(), marks.size() - first);
    for (std::size_t at = 0; at < count; ++at) {
      pdfium::FPDFPageObj_AddExistingMark(squares[at], marks[first + at]);
    }
    const std::vector<std::uint32_t> pixels = draw_sheet(page);
    for (std::size_t at = 0; at < count; ++at) {
      pdfium::FPDFPageObj_RemoveMark(squares[at], marks[first + at]);
      const auto [x, y] = corner_of(at);
      const auto middle = static_cast<std::size_t>((y + 2) * sheet_width + x + 2);
      if ((pixels[middle] & 0xFF00U) != 0) hidden.insert(marks[first + at]);
    }
  }
  return hidden;
}

}  // namespace spool::worker
