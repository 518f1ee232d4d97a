#pragma once

#include <set>
#include <string>

#include "worker/pdfium/document.hpp"

namespace spool::worker {

/// Whether its script has letters whose shapes only a font's own rules give, as those of India do.
constexpr bool is_in_shaped_script(char32_t c) {
  // From Syriac to Sinhala; Tibetan and Myanmar; Khmer and Mongolian.
  return (c >= 0x700 && c < 0xE00) || (c >= 0xF00 && c < 0x10A0) || (c >= 0x1780 && c < 0x18B0);
}

std::u16string value_of_field(pdfium::Form* form, pdfium::Annotation* widget);

/// Whether the form asks for its fields' appearances to be made afresh.
bool needs_appearances(Document& document);

/// The full names of the empty text fields and choices for which the form's XFA data seems to have
/// a value. They are matched by the last parts of their names.
std::set<std::string> fields_filled_only_in_xfa(objects::Parser& parser);

/// Hands the page to PDFium's form filler, which makes them afresh if the form asks for it. A value
/// in a shaped script keeps the appearance that it has, since neither PDFium nor spool can set it.
void load_fields(Document& document, pdfium::Page* page, pdfium::Form* form);

/// Whether that call has kept its appearance. PDFium then no longer takes it for a field.
bool has_kept_appearance(pdfium::Annotation* widget);

/// Whether it is a text field or a combo box that has a value, and an appearance without one.
bool leaves_out_its_value(pdfium::Form* form, pdfium::Annotation* widget);

/// The operators of its normal appearance. Their strings may hold zeros.
std::u16string appearance_of(pdfium::Annotation* annotation);

}  // namespace spool::worker
