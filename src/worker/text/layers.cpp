#include "worker/text/layers.hpp"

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
constexpr std::size_t squares_at_once = std::size_t{squares_across} * 4;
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

  void add(pdfium::Point corner, pdfium::Size size, unsigned grey, pdfium::Mark* layer) {
    constexpr int fill_by_winding = 2;
    pdfium::Object*& square = squares_.emplace_back();
    square = pdfium::FPDFPageObj_CreateNewRect(sheet_corner + corner.x, sheet_corner + corner.y,
                                               size.width, size.height);
    pdfium::FPDFPageObj_SetFillColor(square, grey, grey, grey, 255);
    pdfium::FPDFPath_SetDrawMode(square, fill_by_winding, 0);
    if (layer != nullptr) pdfium::FPDFPageObj_AddExistingMark(square, layer);
    pdfium::FPDFPage_InsertObject(page_, square);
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

void find_hidden(pdfium::Page* page, const std::vector<pdfium::Mark*>& layers,
                 std::unordered_set<pdfium::Mark*>& hidden) {
  const auto corner_of = [](std::size_t at) {
    const std::size_t row = at / squares_across;
    return pdfium::Point{static_cast<float>(at % squares_across * square_side),
                         static_cast<float>(row * square_side)};
  };
  Squares squares(page);
  squares.add({}, {sheet_width, sheet_height}, 255, nullptr);
  for (std::size_t at = 0; at < layers.size(); ++at) {
    squares.add(corner_of(at), {square_side, square_side}, 0, layers[at]);
  }
  // It starts out black, so that a failure to draw hides nothing.
  std::vector<std::uint32_t> pixels(std::size_t{sheet_width} * sheet_height);
  const pdfium::Owned<pdfium::Bitmap> sheet(pdfium::FPDFBitmap_CreateEx(
      sheet_width, sheet_height, pdfium::bitmap_bgrx, pixels.data(), sheet_width * 4));
  const pdfium::Matrix matrix = onto_sheet(page);
  const pdfium::Rect clip{0, 0, sheet_width, sheet_height};
  pdfium::FPDF_RenderPageBitmapWithMatrix(sheet.get(), page, &matrix, &clip, 0);
  for (std::size_t at = 0; at < layers.size(); ++at) {
    const auto [x, y] = corner_of(at);
    const auto pixel = static_cast<std::size_t>((y + 2) * sheet_width + x + 2);
    if ((pixels[pixel] & 0xFF00U) != 0) hidden.insert(layers[at]);
  }
}

}  // namespace

std::unordered_set<pdfium::Mark*> hidden_layers(pdfium::Page* page,
                                                const std::unordered_set<pdfium::Mark*>& layers) {
  std::unordered_set<pdfium::Mark*> hidden;
  std::vector<pdfium::Mark*> batch;
  for (pdfium::Mark* layer : layers) {
    batch.push_back(layer);
    if (batch.size() < squares_at_once) continue;
    find_hidden(page, batch, hidden);
    batch.clear();
  }
  if (!batch.empty()) find_hidden(page, batch, hidden);
  return hidden;
}

}  // namespace spool::worker
