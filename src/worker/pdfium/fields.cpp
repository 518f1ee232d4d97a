#include "worker/pdfium/fields.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "worker/pdfium/stand_ins.hpp"
#include "worker/pdfium/strings.hpp"

namespace spool::worker {
namespace {

constexpr const char* wrong_value_key = "SpoolWrongValue";

std::u16string appearance_of(pdfium::Annotation* widget) {
  return read_utf16([&](char16_t* out, unsigned long size) {
    return pdfium::FPDFAnnot_GetAP(widget, pdfium::appearance_normal, out, size);
  });
}

bool shows_its_value(pdfium::Form* form, pdfium::Annotation* annotation) {
  if (pdfium::FPDFAnnot_GetSubtype(annotation) != pdfium::annotation_widget) return false;
  const int type = pdfium::FPDFAnnot_GetFormFieldType(form, annotation);
  const int flags = pdfium::FPDFAnnot_GetFormFieldFlags(form, annotation);
  return type == pdfium::field_combo_box || type == pdfium::field_list_box ||
         (type == pdfium::field_text && (flags & pdfium::field_flag_password) == 0);
}

// The bytes in the strings of a content stream that PDFium wrote.
std::size_t count_string_bytes(std::u16string_view content) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = content.find(u'(', at)) != content.npos;) {
    for (++at; at < content.size() && content[at] != u')'; ++count) {
      at += content[at] == u'\\' ? 2U : 1U;
    }
  }
  return count;
}

// PDFium neither joins nor reorders letters, which Arabic and the scripts of India need.
bool needs_shaping(char16_t letter) { return letter >= 0x600 && letter < 0xE00; }

bool is_laid_out_wrongly(std::u16string_view value, std::u16string_view appearance) {
  // PDFium's names for the fonts that it makes up end in a character set, as in /Arial_CC.
  const bool made_up_font = appearance.find(u'_') != appearance.npos;
  std::size_t bytes = 0;
  for (const char16_t letter : value) {
    if (letter < u' ') continue;
    if (needs_shaping(letter) || (made_up_font && letter > 0xFF && no_font_has(letter))) {
      return true;
    }
    bytes += letter >= 0x3000 && letter < 0xD800 ? 2U : 1U;  // Chinese, Japanese and Korean.
  }
  return count_string_bytes(appearance) < bytes;
}

}  // namespace

NonLatinFields::NonLatinFields(pdfium::Page* page, pdfium::Form* form) {
  const int count = pdfium::FPDFPage_GetAnnotCount(page);
  for (int index = 0; index < count; ++index) {
    pdfium::Owned<pdfium::Annotation> widget(pdfium::FPDFPage_GetAnnot(page, index));
    if (!shows_its_value(form, widget.get())) continue;
    std::u16string value = read_utf16([&](char16_t* out, unsigned long size) {
      return pdfium::FPDFAnnot_GetFormFieldValue(form, widget.get(), out, size);
    });
    if (std::ranges::all_of(value, [](char16_t letter) { return letter <= 0xFF; })) continue;
    std::u16string appearance = appearance_of(widget.get());
    fields_.push_back({std::move(widget), std::move(value), std::move(appearance)});
  }
}

Letters NonLatinFields::letters() const {
  Letters all;
  for (const Field& field : fields_) all.insert(field.value.begin(), field.value.end());
  return all;
}

void NonLatinFields::mark_wrong_layouts() const {
  for (const Field& field : fields_) {
    const std::u16string appearance = appearance_of(field.widget.get());
    if (appearance != field.appearance && is_laid_out_wrongly(field.value, appearance)) {
      pdfium::FPDFAnnot_SetStringValue(field.widget.get(), wrong_value_key, u"");
    }
  }
}

bool shows_wrong_value(pdfium::Annotation* widget) {
  return pdfium::FPDFAnnot_HasKey(widget, wrong_value_key) != 0;
}

}  // namespace spool::worker
