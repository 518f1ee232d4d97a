#include "worker/draw/annotations.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "worker/draw/appearances/entries.hpp"
#include "worker/draw/appearances/shapes.hpp"
#include "worker/draw/appearances/text_boxes.hpp"
#include "worker/pdfium/fields.hpp"
#include "worker/pdfium/strings.hpp"

namespace spool::worker {
namespace {

using appearances::Appearance;
using objects::entry;
using pdfium::Annotation;

// It tells our appearances from stored ones without the parser.
constexpr const char* supplied_key = "SpoolAppearance";
// It marks a field whose stored appearance is blank, since ours then takes its place.
constexpr const char* was_blank_key = "SpoolWasBlank";

bool has_key(Annotation* annotation, const char* key) {
  return pdfium::FPDFAnnot_HasKey(annotation, key) != 0;
}

// Some programs print a value on the page, and leave its field there with a blank appearance.
bool is_value_printed(const LoadedPage& page, Annotation* widget) {
  const auto without_spaces = [](std::u16string text) {
    std::erase_if(text, [](char16_t c) { return c <= u' '; });
    return text;
  };
  pdfium::Rect rect;
  pdfium::FPDFAnnot_GetRect(widget, &rect);
  return without_spaces(page.text_within(rect))
             .find(without_spaces(value_of_field(page.form(), widget))) != std::u16string::npos;
}

// Links, pop-ups and media have nothing to show of their own.
bool is_markup(int subtype) {
  return subtype == pdfium::annotation_text || subtype == pdfium::annotation_redact ||
         (subtype >= pdfium::annotation_free_text && subtype <= pdfium::annotation_sound &&
          subtype != pdfium::annotation_popup);
}

bool is_meant_to_show(Annotation* annotation) {
  constexpr int hiding = pdfium::annotation_flag_hidden | pdfium::annotation_flag_no_view;
  pdfium::Rect box;
  pdfium::FPDFAnnot_GetRect(annotation, &box);
  return (pdfium::FPDFAnnot_GetFlags(annotation) & hiding) == 0 &&
         (box.left != box.right || box.top != box.bottom);
}

// By now PDFium has made an appearance for each kind that it knows. This spares most pages the
// parser.
bool may_need_appearance(Annotation* annotation, int subtype, pdfium::Form* form) {
  if (subtype != pdfium::annotation_widget) {
    return is_markup(subtype) && (!has_key(annotation, "AP") || has_key(annotation, supplied_key) ||
                                  (subtype == pdfium::annotation_free_text &&
                                   has_key(annotation, "PDFIUM_HasGeneratedAP")));
  }
  constexpr int push_button = 1;
  const int type = pdfium::FPDFAnnot_GetFormFieldType(form, annotation);
  if (type != pdfium::field_text) {
    return type == push_button || type == pdfium::field_combo_box || type == pdfium::field_list_box;
  }
  const std::u16string value = read_utf16([&](char16_t* out, unsigned long size) {
    return pdfium::FPDFAnnot_GetFormFieldValue(form, annotation, out, size);
  });
  return std::ranges::any_of(value, [](char16_t letter) { return letter > 0xFF; });
}

// Without content if PDFium's is to stay.
Appearance make_appearance(const LoadedPage& page, const objects::Object& annotation,
                           pdfium::Rect box, bool blank) {
  const objects::Object form = entry(page.owner().parser().catalog(), "/AcroForm");
  pdfium::Document* document = page.document();
  Appearance out{.box = {.left = std::min(box.left, box.right),
                         .top = std::max(box.top, box.bottom),
                         .right = std::max(box.left, box.right),
                         .bottom = std::min(box.top, box.bottom)}};
  const std::string subtype = objects::name_of(entry(annotation, "/Subtype"));
  if (subtype == "/Widget") {
    if (blank || is_set_afresh(page, annotation))
      draw_field(out, annotation, form, document, !blank);
  } else if (subtype == "/FreeText") {
    draw_free_text(out, annotation, form, document);
  } else if (subtype == "/Line") {
    draw_line(out, annotation, document);
  } else if (subtype == "/Polygon" || subtype == "/PolyLine") {
    draw_vertices(out, annotation, subtype == "/Polygon");
  } else if (subtype == "/Caret") {
    draw_caret(out, annotation);
  } else if (subtype == "/Stamp") {
    draw_stamp(out, annotation, document);
  } else {
    out.complete = false;
  }
  // PDFium puts the opacity into a graphics state of this name.
  if (!out.content.empty() && appearances::number_or(entry(annotation, "/CA"), 1) < 1) {
    out.content.insert(0, "/GS gs\n");
  }
  return out;
}

// The document keeps every stream that it is given, so the next tile must not add another.
bool install(Annotation* annotation, const Appearance& appearance) {
  const std::u16string content(appearance.content.begin(), appearance.content.end());
  if (content == read_utf16([&](char16_t* out, unsigned long size) {
        return pdfium::FPDFAnnot_GetAP(annotation, pdfium::appearance_normal, out, size);
      })) {
    return true;
  }
  pdfium::FPDFAnnot_SetStringValue(annotation, supplied_key, u"");
  pdfium::FPDFAnnot_SetRect(annotation, &appearance.box);
  return pdfium::FPDFAnnot_SetAP(annotation, pdfium::appearance_normal, content.c_str()) != 0;
}

bool supply_appearance(const LoadedPage& page, int index, Annotation* annotation, int subtype,
                       bool blank) {
  objects::Parser& parser = page.owner().parser();
  objects::Object all = entry(parser.page(page.index()), "/Annots");
  if (!all.isArray() || all.getArrayNItems() != pdfium::FPDFPage_GetAnnotCount(page.handle())) {
    return subtype == pdfium::annotation_widget &&
           pdfium::FPDFAnnot_GetFormFieldType(page.form(), annotation) != pdfium::field_text;
  }
  // PDFium's box is the one that an earlier call has enlarged.
  const objects::Object stored = all.getArrayItem(index);
  const std::vector<double> corners = appearances::numbers_of(entry(stored, "/Rect"));
  if (corners.size() != 4) return false;
  const auto corner = [&](std::size_t at) { return static_cast<float>(corners[at]); };
  const Appearance appearance =
      make_appearance(page, stored, {corner(0), corner(3), corner(2), corner(1)}, blank);
  return (appearance.content.empty() || install(annotation, appearance)) && appearance.complete;
}

}  // namespace

objects::Object stored_annotation(const LoadedPage& page, int index) {
  objects::Object all = entry(page.owner().parser().page(page.index()), "/Annots");
  return all.isArray() && index < all.getArrayNItems() ? all.getArrayItem(index)
                                                       : objects::Object::newNull();
}

bool is_set_afresh(const LoadedPage& page, const objects::Object& stored) {
  return entry(entry(stored, "/AP"), "/N").isNull() ||
         (objects::name_of(entry(stored, "/Subtype")) == "/Widget" &&
          needs_appearances(page.owner()));
}

bool has_blank_appearance(const LoadedPage& page, Annotation* widget, int index) {
  if (has_key(widget, was_blank_key)) return true;
  if (has_key(widget, supplied_key) || !leaves_out_its_value(page.form(), widget)) return false;
  const objects::Object stored = stored_annotation(page, index);
  // A script that formats the value may mean to show nothing, as for a sum of zero.
  if (is_set_afresh(page, stored) ||
      !entry(objects::inherited_entry(stored, "/AA"), "/F").isNull() ||
      is_value_printed(page, widget)) {
    return false;
  }
  pdfium::FPDFAnnot_SetStringValue(widget, was_blank_key, u"");
  return true;
}

bool supply_appearances(const LoadedPage& page) {
  bool complete = true;
  const int count = pdfium::FPDFPage_GetAnnotCount(page.handle());
  for (int index = 0; index < count; ++index) {
    const pdfium::Owned<Annotation> annotation(pdfium::FPDFPage_GetAnnot(page.handle(), index));
    const int subtype = pdfium::FPDFAnnot_GetSubtype(annotation.get());
    if (has_kept_appearance(annotation.get())) {
      complete = complete && !is_meant_to_show(annotation.get());  // It may be out of date.
      continue;
    }
    const bool blank =
        subtype == pdfium::annotation_widget && has_blank_appearance(page, annotation.get(), index);
    if ((blank || may_need_appearance(annotation.get(), subtype, page.form())) &&
        is_meant_to_show(annotation.get()) &&
        !supply_appearance(page, index, annotation.get(), subtype, blank)) {
      complete = false;
    }
  }
  return complete;
}

}  // namespace spool::worker
