#include "worker/text/layers.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "worker/draw/page_matrix.hpp"
#include "worker/file/tokens.hpp"
#include "worker/objects/optional_content.hpp"
#include "worker/objects/streams.hpp"
#include "worker/text/transform.hpp"

// No call of PDFium tells which layer a mark names, but its renderer knows. So each layer lends its
// mark to a small black square beside the page, and the squares that do not show are the answer.

namespace spool::worker {
namespace {

constexpr std::size_t square_side = 4;
constexpr float sheet_corner = -20'000;

// Rectangles that the page shows in place of its own objects, for as long as this lives. They go at
// the start of the page's list, because removing an object searches that list from the start.
class Squares {
 public:
  explicit Squares(pdfium::Page* page) : page_(page) { set_active(false); }
  Squares(const Squares&) = delete;
  Squares& operator=(const Squares&) = delete;
  ~Squares() {
    for (; !squares_.empty(); squares_.pop_back()) {
      pdfium::Object* square = squares_.back();
      if (pdfium::FPDFPage_RemoveObject(page_, square) != 0) pdfium::FPDFPageObj_Destroy(square);
    }
    set_active(true);
  }

  pdfium::Object* add(std::size_t x, std::size_t y) {
    constexpr int fill_by_winding = 2;
    pdfium::Object*& square = squares_.emplace_back();
    square = pdfium::FPDFPageObj_CreateNewRect(sheet_corner + static_cast<float>(x),
                                               sheet_corner + static_cast<float>(y), square_side,
                                               square_side);
    pdfium::FPDFPageObj_SetFillColor(square, 0, 0, 0, 255);
    pdfium::FPDFPath_SetDrawMode(square, fill_by_winding, 0);
    pdfium::FPDFPage_InsertObjectAtIndex(page_, square, 0);
    return square;
  }

 private:
  void set_active(bool active) {
    for (int at = 0, count = pdfium::FPDFPage_CountObjects(page_); at < count; ++at) {
      pdfium::FPDFPageObj_SetIsActive(pdfium::FPDFPage_GetObject(page_, at), active);
    }
  }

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

std::vector<std::uint32_t> draw_sheet(const LoadedPage& page, std::size_t side) {
  std::vector<std::uint32_t> pixels(side * side, 0xFFFFFFFF);
  const auto width = static_cast<int>(side);
  const pdfium::Owned<pdfium::Bitmap> sheet(
      pdfium::FPDFBitmap_CreateEx(width, width, pdfium::bitmap_bgrx, pixels.data(), width * 4));
  const pdfium::Matrix matrix = onto_sheet(page.handle());
  const pdfium::Rect clip{0, 0, static_cast<float>(side), static_cast<float>(side)};
  pdfium::FPDF_RenderPageBitmapWithMatrix(sheet.get(), page.handle(), &matrix, &clip,
                                          page.layer_flags());
  return pixels;
}

// `resources` are those in force in the page or form.
std::vector<objects::Object> forms_drawn_by(const objects::Object& owner,
                                            const objects::Object& resources) {
  constexpr std::size_t largest_content = std::size_t{128} << 20U;  // In bytes.
  const objects::Object all = objects::entry(resources, "/XObject");
  std::vector<objects::Object> forms;
  std::string name;
  const auto read = [&](const Token& token) {
    if (token.type == Token::Type::name) name = token.value;
    if (token.type != Token::Type::word || token.value != "Do") return;
    objects::Object drawn = objects::entry(all, name);
    if (drawn.isStream() && objects::name_of(objects::entry(drawn, "/Subtype")) == "/Form") {
      forms.push_back(std::move(drawn));
    }
  };
  for_each_token(objects::content_of(owner, largest_content).value_or(""), read);
  return forms;
}

// PDFium gives no object numbers, but it lists a content's forms in the order of its operators.
struct FormMatcher {
  void match(const objects::Object& owner, const objects::Object& resources,
             std::vector<pdfium::Object*> children) {
    std::erase_if(children, [](pdfium::Object* child) {
      return pdfium::FPDFPageObj_GetType(child) != pdfium::object_form;
    });
    if (children.empty()) return;
    const std::vector<objects::Object> stored = forms_drawn_by(owner, resources);
    if (stored.size() != children.size()) return;
    for (std::size_t at = 0; at < stored.size(); ++at) {
      if (!wanted.contains(children[at]) || !visit(children[at], stored[at])) continue;
      std::vector<pdfium::Object*> inner;
      for (int n = 0, count = pdfium::FPDFFormObj_CountObjects(children[at]); n < count; ++n) {
        inner.push_back(pdfium::FPDFFormObj_GetObject(children[at], static_cast<unsigned long>(n)));
      }
      objects::Object own = objects::entry(stored[at], "/Resources");
      match(stored[at], objects::entry(own, "/XObject").isNull() ? resources : own,
            std::move(inner));
    }
  }

  const std::unordered_set<pdfium::Object*>& wanted;
  const FormVisitor& visit;
};

}  // namespace

void match_forms(const LoadedPage& page, const std::unordered_set<pdfium::Object*>& forms,
                 const FormVisitor& visit) {
  const objects::Object stored = page.owner().parser().page(page.index());
  FormMatcher{forms, visit}.match(stored, objects::inherited_entry(stored, "/Resources"),
                                  page.top_objects());
}

std::unordered_set<pdfium::Object*> hidden_forms(const LoadedPage& page,
                                                 const std::unordered_set<pdfium::Object*>& forms) {
  objects::OptionalContent layers(page.owner().parser().catalog(),
                                  page.is_printed() ? objects::Usage::print : objects::Usage::view);
  std::unordered_set<pdfium::Object*> hidden;
  if (!layers.exists()) return hidden;
  match_forms(page, forms, [&](pdfium::Object* form, const objects::Object& stored) {
    const bool shows = layers.shows(stored);
    if (!shows) hidden.insert(form);
    return shows;
  });
  return hidden;
}

std::unordered_set<pdfium::Mark*> hidden_layers(const LoadedPage& page,
                                                const std::unordered_set<pdfium::Mark*>& layers) {
  std::unordered_set<pdfium::Mark*> hidden;
  if (layers.empty()) return hidden;
  const std::vector<pdfium::Mark*> marks(layers.begin(), layers.end());
  const auto across = static_cast<std::size_t>(std::sqrt(static_cast<double>(marks.size()))) + 1;
  const std::size_t side = across * square_side;
  const auto x = [&](std::size_t at) { return at % across * square_side; };
  const auto y = [&](std::size_t at) { return at / across * square_side; };

  Squares on_page(page.handle());
  for (std::size_t at = 0; at < marks.size(); ++at) {
    pdfium::FPDFPageObj_AddExistingMark(on_page.add(x(at), y(at)), marks[at]);
  }
  // The last square is in no layer. If even that does not show, nothing counts as hidden.
  on_page.add(x(marks.size()), y(marks.size()));
  const std::vector<std::uint32_t> pixels = draw_sheet(page, side);
  const auto shows = [&](std::size_t at) {
    return (pixels[(y(at) + 2) * side + x(at) + 2] & 0xFF00U) == 0;
  };
  if (!shows(marks.size())) return hidden;
  for (std::size_t at = 0; at < marks.size(); ++at) {
    if (!shows(at)) hidden.insert(marks[at]);
  }
  return hidden;
}

}  // namespace spool::worker
