#include "worker/pdfium/fields.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "worker/objects/parser.hpp"
#include "worker/pdfium/strings.hpp"

namespace spool::worker {
namespace {

constexpr const char* kept_appearance_key = "SpoolKeptAppearance";

bool shows_one_value(pdfium::Form* form, pdfium::Annotation* widget) {
  const int type = pdfium::FPDFAnnot_GetFormFieldType(form, widget);
  return type == pdfium::field_combo_box ||
         (type == pdfium::field_text &&
          (pdfium::FPDFAnnot_GetFormFieldFlags(form, widget) & pdfium::field_flag_password) == 0);
}

// The value comes after the mark, and the background and the border before it. It may be text, an
// image or outlines.
bool draws_no_value(std::u16string operators) {
  if (const std::size_t mark = operators.find(u"BMC"); mark != operators.npos) {
    if (operators.find(u"BT") > mark && operators.find(u"Do") > mark) operators.erase(0, mark);
  }
  std::ranges::replace_if(
      operators, [](char16_t c) { return c < u' '; }, u' ');
  if (const std::size_t empty = operators.find(u"() Tj"); empty != operators.npos) {
    operators.erase(empty, 5);
  }
  return std::ranges::none_of(
      std::array{u"Tj", u"TJ", u"'", u"\"", u"Do", u"BI", u" l ", u" c ", u" f"},
      [&](const char16_t* name) { return operators.find(name) != operators.npos; });
}

}  // namespace

std::u16string value_of_field(pdfium::Form* form, pdfium::Annotation* widget) {
  return read_utf16([&](char16_t* out, unsigned long size) {
    return pdfium::FPDFAnnot_GetFormFieldValue(form, widget, out, size);
  });
}

bool needs_appearances(Document& document) {
  objects::Object afresh =
      objects::entry(objects::entry(document.parser().catalog(), "/AcroForm"), "/NeedAppearances");
  return afresh.isBool() && afresh.getBoolValue();
}

void load_fields(Document& document, pdfium::Page* page, pdfium::Form* form) {
  const int count = form == nullptr ? 0 : pdfium::FPDFPage_GetAnnotCount(page);
  for (int at = 0; at < count; ++at) {
    const pdfium::Owned<pdfium::Annotation> widget(pdfium::FPDFPage_GetAnnot(page, at));
    if (pdfium::FPDFAnnot_GetSubtype(widget.get()) != pdfium::annotation_widget ||
        !shows_one_value(form, widget.get()) ||
        std::ranges::none_of(value_of_field(form, widget.get()), is_in_shaped_script) ||
        draws_no_value(appearance_of(widget.get())) || !needs_appearances(document)) {
      continue;
    }
    pdfium::FPDFAnnot_SetStringValue(widget.get(), kept_appearance_key, u"");
    // The form filler passes over other kinds, and PDFium draws them as they are.
    pdfium::FPDFAnnot_SetStringValue(widget.get(), "Subtype", u"Stamp");
  }
  pdfium::FORM_OnAfterLoadPage(page, form);
}

bool has_kept_appearance(pdfium::Annotation* widget) {
  return pdfium::FPDFAnnot_HasKey(widget, kept_appearance_key) != 0;
}

bool leaves_out_its_value(pdfium::Form* form, pdfium::Annotation* widget) {
  return shows_one_value(form, widget) &&
         value_of_field(form, widget).find_first_not_of(u" \r\n") != std::u16string::npos &&
         draws_no_value(appearance_of(widget));
}

std::u16string appearance_of(pdfium::Annotation* annotation) {
  const auto read = [&](char16_t* out, unsigned long size) {
    return pdfium::FPDFAnnot_GetAP(annotation, pdfium::appearance_normal, out, size);
  };
  std::u16string operators(read(nullptr, 0) / sizeof(char16_t), u'\0');
  read(operators.data(), static_cast<unsigned long>(operators.size() * sizeof(char16_t)));
  return operators;
}

}  // namespace spool::worker
