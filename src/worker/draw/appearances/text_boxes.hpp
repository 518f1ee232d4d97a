#pragma once

#include <set>
#include <string>
#include <vector>

#include "worker/draw/appearances/appearance.hpp"
#include "worker/draw/appearances/font_set.hpp"
#include "worker/objects/parser.hpp"

// `form` is the document's /AcroForm, which has the defaults and the fonts.

namespace spool::worker::appearances {

void draw_free_text(Appearance& out, const objects::Object& annotation, const objects::Object& form,
                    pdfium::Document* document);

/// If PDFium has made an appearance, this draws nothing where that is as good: with Latin-1, or
/// with a font of the file's own that has letters which no installed font has.
void draw_field(Appearance& out, const objects::Object& widget, const objects::Object& form,
                pdfium::Document* document, bool pdfium_has_one);

/// The options of a list box. Any other field has one row.
struct FieldRows {
  std::vector<std::u32string> texts{};
  std::set<std::size_t> selected{};
};

/// The appearance of a text field, a choice or a push button, to be stored in the file. Text that
/// would not fit is made smaller.
void set_field(Appearance& out, const objects::Object& widget, const objects::Object& form,
               FieldRows rows, pdfium::Document* document, FontSet& fonts);

/// One of the two appearances of a check box or a radio button.
void draw_button(Appearance& out, const objects::Object& widget, const objects::Object& form,
                 bool ticked);

/// How many options a list box of this height shows.
int rows_in_list(const objects::Object& widget, const objects::Object& form, double height);

/// The size of its text in the page's units, or 0 for whatever fits.
double font_size_of(const objects::Object& annotation, const objects::Object& form);

/// Its name in words. Empty unless it is a standard one.
std::u32string label_of_stamp(const objects::Object& annotation);

/// Its label in a frame.
void draw_stamp(Appearance& out, const objects::Object& annotation, pdfium::Document* document);

}  // namespace spool::worker::appearances
