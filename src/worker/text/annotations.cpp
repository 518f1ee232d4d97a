#include "worker/text/annotations.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "worker/file/failure.hpp"
#include "worker/pdfium/strings.hpp"

namespace spool::worker {
namespace {

bool shows_text(const LoadedPage& page, int index) {
  constexpr int link = 2;
  constexpr int popup = 16;
  constexpr int check_box = 2;
  constexpr int radio_button = 3;
  const pdfium::Owned<pdfium::Annotation> annotation(
      pdfium::FPDFPage_GetAnnot(page.handle(), index));
  if (!annotation) return false;
  const int subtype = pdfium::FPDFAnnot_GetSubtype(annotation.get());
  const int unseen = pdfium::annotation_flag_hidden | pdfium::annotation_flag_no_view;
  if (subtype == link || subtype == popup ||
      (pdfium::FPDFAnnot_GetFlags(annotation.get()) & unseen) != 0) {
    return false;
  }
  if (subtype == pdfium::annotation_widget) {
    // A tick is a letter of a symbol font, and would read as a 4.
    const int type = pdfium::FPDFAnnot_GetFormFieldType(page.form(), annotation.get());
    if (type == check_box || type == radio_button) return false;
  }
  const auto read = [&](char16_t* out, unsigned long size) {
    return pdfium::FPDFAnnot_GetAP(annotation.get(), 0, out, size);
  };
  // Not read_utf16(), because the strings in these operators may hold zeros.
  std::u16string operators(read(nullptr, 0) / sizeof(char16_t), u'\0');
  read(operators.data(), static_cast<unsigned long>(operators.size() * sizeof(char16_t)));
  const auto has = [&](std::u16string_view name) {
    return operators.find(name) != std::u16string::npos;
  };
  return has(u"Tj") || has(u"TJ") || has(u"Do") || (has(u"BT") && (has(u"'") || has(u"\"")));
}

[[noreturn]] void fail_to_read_annotations() {
  throw Failure(protocol::Code::damaged, "the text of the page's annotations is damaged");
}

}  // namespace

AnnotationText::AnnotationText(const LoadedPage& page, const pdfium::Matrix& to_shown,
                               const layout::Box& bounds) {
  std::vector<bool> wanted;
  for (int at = 0, count = pdfium::FPDFPage_GetAnnotCount(page.handle()); at < count; ++at) {
    wanted.push_back(shows_text(page, at));
  }
  if (std::ranges::count(wanted, true) == 0) return;

  document_.reset(pdfium::FPDF_CreateNewDocument());
  const int index = page.index();
  pdfium::FPDF_ImportPagesByIndex(document_.get(), page.document(), &index, 1, 0);
  // It stays open until the second load, which then finds its fonts ready.
  const pdfium::Owned<pdfium::Page> first(pdfium::FPDF_LoadPage(document_.get(), 0));
  if (!first) fail_to_read_annotations();
  for (std::size_t at = wanted.size(); at-- > 0;) {
    if (!wanted[at]) pdfium::FPDFPage_RemoveAnnot(first.get(), static_cast<int>(at));
  }
  pdfium::FPDFPage_Flatten(first.get(), 0);
  copy_.reset(pdfium::FPDF_LoadPage(document_.get(), 0));
  if (!copy_) fail_to_read_annotations();

  // The annotations are now one form, after the page's own objects.
  const int own = pdfium::FPDFPage_CountObjects(first.get());
  if (pdfium::FPDFPage_CountObjects(copy_.get()) != own + 1) return;
  for (int at = 0; at < own; ++at) {
    pdfium::FPDFPageObj_SetIsActive(pdfium::FPDFPage_GetObject(copy_.get(), at), 0);
  }
  pdfium::Object* form = pdfium::FPDFPage_GetObject(copy_.get(), own);
  const pdfium::Matrix identity{1, 0, 0, 1, 0, 0};  // The content may leave a transform in force.
  pdfium::FPDFPageObj_SetMatrix(form, &identity);
  objects_ = list_annotation_objects(form, to_shown, bounds);
  glyphs_ = read_glyphs(copy_.get(), objects_.texts, to_shown);
}

}  // namespace spool::worker
