#include "worker/pdfium/page.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/assert.hpp"
#include "worker/file/failure.hpp"
#include "worker/pdfium/fields.hpp"
#include "worker/pdfium/fonts.hpp"

namespace spool::worker {

LoadedPage::LoadedPage(Document& document, int index, protocol::Box box, std::vector<FontUse> mend)
    : document_(document), index_(index) {
  SPOOL_ASSERT(index >= 0 && index < document.page_count());
  choose_stand_ins_for(std::move(mend), document.own_stand_ins());
  load(index);
  if (box == protocol::Box::media) widen_to_media_box(index);
  hide_annotations_by_layer(document, handle(), index);
  const int count = pdfium::FPDFPage_CountObjects(handle());
  for (int i = 0; i < count; ++i) {
    collect(top_objects_.emplace_back(pdfium::FPDFPage_GetObject(handle(), i)), {1, 0, 0, 1, 0, 0});
  }
  load_fields(document, handle(), form());
}

LoadedPage::~LoadedPage() {
  pdfium::FORM_OnBeforeClosePage(handle(), form());
  if (const auto box = crop_box_to_restore_) {
    pdfium::FPDFPage_SetCropBox(handle(), box->left, box->bottom, box->right, box->top);
  }
}

void LoadedPage::load(int index) {
  handle_.reset();
  handle_.reset(pdfium::FPDF_LoadPage(document_.handle(), index));
  if (!handle_) throw Failure(protocol::Code::damaged, "the page is damaged");
}

// PDFium always draws the crop box, and takes an empty one to mean the media box. Asking it for
// the boxes instead would miss those that a page inherits.
void LoadedPage::widen_to_media_box(int index) {
  pdfium::Rect crop;
  pdfium::Rect media;
  pdfium::FPDF_GetPageBoundingBox(handle(), &crop);
  pdfium::FPDFPage_SetCropBox(handle(), 0, 0, 0, 0);
  pdfium::FPDF_GetPageBoundingBox(handle(), &media);
  if (crop == media) return;
  const bool off_the_paper = crop.left >= crop.right || crop.bottom >= crop.top;
  // An empty crop box would bring back the media box, so one beside the paper is restored instead.
  crop_box_to_restore_ =
      off_the_paper ? pdfium::Rect{media.right, media.top, media.right + 1e6F, media.bottom} : crop;
  load(index);  // Parsing has cut shadings to the crop box.
}

protocol::PageSize LoadedPage::size() const {
  const float unit = document_.user_unit(index_);
  const protocol::PageSize size{pdfium::FPDF_GetPageWidthF(handle()) * unit,
                                pdfium::FPDF_GetPageHeightF(handle()) * unit};
  if (!std::isfinite(size.width + size.height) || size.width <= 0 || size.height <= 0) {
    throw Failure(protocol::Code::damaged, "the page is damaged: it has no usable size");
  }
  return size;
}

void LoadedPage::collect(pdfium::Object* object, const pdfium::Matrix& to_page) {
  const int type = pdfium::FPDFPageObj_GetType(object);
  if (type == pdfium::object_text && uses_a_stand_in(object)) stand_in_texts_.push_back(object);
  if (type != pdfium::object_image && type != pdfium::object_form) return;
  pdfium::Matrix own{1, 0, 0, 1, 0, 0};
  pdfium::FPDFPageObj_GetMatrix(object, &own);
  if (type == pdfium::object_image) return images_.push_back({object, own * to_page});
  // PDFium's parser bounds the depth.
  const int count = pdfium::FPDFFormObj_CountObjects(object);
  for (int i = 0; i < count; ++i) {
    collect(pdfium::FPDFFormObj_GetObject(object, static_cast<unsigned long>(i)), own * to_page);
  }
}

std::u16string LoadedPage::text_within(const pdfium::Rect& box) const {
  if (!text_) text_.reset(pdfium::FPDFText_LoadPage(handle()));
  const auto read = [&](char16_t* out, int room) {
    return pdfium::FPDFText_GetBoundedText(
        text_.get(), std::min(box.left, box.right), std::max(box.top, box.bottom),
        std::max(box.left, box.right), std::min(box.top, box.bottom), out, room);
  };
  std::u16string units(static_cast<std::size_t>(read(nullptr, 0)), u'\0');
  read(units.data(), static_cast<int>(units.size()));
  return units;
}

const std::vector<FontUse>& LoadedPage::font_uses() {
  if (!font_uses_) font_uses_ = survey_fonts(handle(), stand_in_texts_);
  return *font_uses_;
}

bool LoadedPage::lacks_a_font() {
  return std::ranges::any_of(font_uses(),
                             [](const FontUse& use) { return use.lost > 0 || use.needs_the_font; });
}

std::vector<FontUse> LoadedPage::fonts_to_mend() {
  if (std::ranges::none_of(font_uses(), has_better_stand_in)) return {};
  return font_uses();
}

}  // namespace spool::worker
