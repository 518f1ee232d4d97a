#include "worker/pdfium/page.hpp"

#include <cmath>

#include "worker/pdfium/failure.hpp"
#include "worker/pdfium/fonts.hpp"

namespace spool::worker {

LoadedPage::LoadedPage(Document& document, int index, protocol::Box box) : document_(document) {
  load(index);
  if (box == protocol::Box::media) widen_to_media_box(index);
  pdfium::FORM_OnAfterLoadPage(handle(), form());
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
  crop_box_to_restore_ =
      off_the_paper ? pdfium::Rect{media.right, media.top, media.right + 1e6F, media.bottom} : crop;
  load(index);  // Parsing has cut shadings to the crop box.
}

protocol::PageSize LoadedPage::size() const {
  const protocol::PageSize size{pdfium::FPDF_GetPageWidthF(handle()),
                                pdfium::FPDF_GetPageHeightF(handle())};
  if (!std::isfinite(size.width + size.height) || size.width <= 0 || size.height <= 0) {
    throw Failure(protocol::Code::damaged, "the page is damaged: it has no usable size");
  }
  return size;
}

bool LoadedPage::lacks_a_font() {
  if (!lacks_a_font_) lacks_a_font_ = loses_text(handle());
  return *lacks_a_font_;
}

}  // namespace spool::worker
