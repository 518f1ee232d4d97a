#pragma once

#include <string>
#include <vector>

#include "worker/fonts/installed_fonts.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker {

/// The form fields of a page whose values go beyond Latin-1. When PDFium has to lay out such a
/// value itself, it needs help with fonts, and may still drop letters.
class NonLatinFields {
 public:
  /// Call it before FORM_OnAfterLoadPage, which does that layout.
  NonLatinFields(pdfium::Page* page, pdfium::Form* form);

  Letters letters() const;

  /// Call it afterwards. It marks the fields that came out wrong, for as long as the document is
  /// loaded, since PDFium keeps their layout that long.
  void mark_wrong_layouts() const;

 private:
  struct Field {
    pdfium::Owned<pdfium::Annotation> widget;
    std::u16string value;
    std::u16string appearance;
  };
  std::vector<Field> fields_;
};

/// Whether NonLatinFields has marked this widget.
bool shows_wrong_value(pdfium::Annotation* widget);

}  // namespace spool::worker
