#include "worker/text/page/annotations.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "worker/draw/annotations.hpp"
#include "worker/draw/appearances/entries.hpp"
#include "worker/draw/appearances/text_boxes.hpp"
#include "worker/file/failure.hpp"
#include "worker/layout/box_tree.hpp"
#include "worker/objects/parser.hpp"
#include "worker/paint/snapshot.hpp"
#include "worker/paint/typeset.hpp"
#include "worker/pdfium/annotation_layers.hpp"
#include "worker/pdfium/fields.hpp"
#include "worker/pdfium/strings.hpp"
#include "worker/text/transform.hpp"

namespace spool::worker {
namespace {

using layout::Box;
using layout::Glyph;
using objects::entry;

constexpr int unseen_flags = pdfium::annotation_flag_hidden | pdfium::annotation_flag_no_view;

Box place_of(pdfium::Annotation* annotation, const pdfium::Matrix& to_shown) {
  pdfium::Rect rect;
  pdfium::FPDFAnnot_GetRect(annotation, &rect);
  return transformed(to_shown, rect);
}

std::u32string string_entry(pdfium::Annotation* annotation, const char* key) {
  const std::u16string units = read_utf16([&](char16_t* out, unsigned long size) {
    return pdfium::FPDFAnnot_GetStringValue(annotation, key, out, size);
  });
  return layout::whole_characters(std::u32string(units.begin(), units.end()));
}

bool appearance_may_have_text(pdfium::Annotation* annotation) {
  const std::u16string operators = appearance_of(annotation);
  const auto has = [&](std::u16string_view name) {
    return operators.find(name) != std::u16string::npos;
  };
  return has(u"Tj") || has(u"TJ") || has(u"Do") || (has(u"BT") && (has(u"'") || has(u"\"")));
}

// A choice shows the label of its option, which may differ from its value.
std::u32string value_shown_by(pdfium::Form* form, pdfium::Annotation* widget) {
  std::u16string units;
  for (int at = 0, count = pdfium::FPDFAnnot_GetOptionCount(form, widget); at < count; ++at) {
    if (pdfium::FPDFAnnot_IsOptionSelected(form, widget, at) == 0) continue;
    units += read_utf16([&](char16_t* out, unsigned long size) {
      return pdfium::FPDFAnnot_GetOptionLabel(form, widget, at, out, size);
    });
    units += u'\n';
  }
  if (units.empty()) units = value_of_field(form, widget);
  return layout::whole_characters(std::u32string(units.begin(), units.end()));
}

// The state picks the appearance, so it is what a reader sees.
bool is_ticked(const LoadedPage& page, pdfium::Annotation* widget, int index) {
  pdfium::Form* form = page.form();
  const std::u32string state = string_entry(widget, "AS");
  if (state == U"Off") return false;
  if (!state.empty()) {
    const objects::Object stored = stored_annotation(page, index);
    objects::Object looks = entry(entry(stored, "/AP"), "/N");
    const std::string key = objects::name_of(entry(stored, "/AS"));
    return !looks.isDictionary() || key.empty() || !entry(looks, key).isNull() ||
           objects::name_of(objects::inherited_entry(stored, "/V")) == key;
  }
  const std::u32string value = value_shown_by(form, widget);
  return pdfium::FPDFAnnot_GetFormFieldType(form, widget) == pdfium::field_check_box &&
         !value.empty() && value != U"Off";
}

// The text of a note or a field that has no appearance to trust. PDFium would make one that lacks
// the letters beyond Latin-1.
std::optional<std::u32string> stated_text(const LoadedPage& page, pdfium::Annotation* annotation,
                                          int index, bool is_note) {
  std::u32string text =
      is_note ? string_entry(annotation, "Contents") : value_shown_by(page.form(), annotation);
  const bool latin = std::ranges::all_of(text, [](char32_t c) { return c <= 0xFF; });
  if (!is_note && has_blank_appearance(page, annotation, index)) return text;
  if (!is_note && latin) return std::nullopt;
  objects::Object stored = stored_annotation(page, index);
  const bool trusted = stored.isNull() ? pdfium::FPDFAnnot_HasKey(annotation, "AP") != 0
                                       : !is_set_afresh(page, stored);
  if (trusted) return std::nullopt;
  return text;
}

// What spool writes on a stamp or a line that has no appearance.
std::optional<std::u32string> stated_label(const LoadedPage& page, pdfium::Annotation* annotation,
                                           int index, bool is_stamp) {
  objects::Object stored = stored_annotation(page, index);
  if (stored.isNull() || !entry(stored, "/AP").isNull()) return std::nullopt;
  if (is_stamp) return appearances::label_of_stamp(stored);
  objects::Object captioned = entry(stored, "/Cap");
  return captioned.isBool() && captioned.getBoolValue() ? string_entry(annotation, "Contents")
                                                        : U"";
}

// The way of its lines, with the length of one unit of the page.
layout::Point stated_direction(const objects::Object& annotation, const pdfium::Matrix& to_shown) {
  objects::Object angle = entry(entry(annotation, "/MK"), "/R");
  if (!angle.isInteger()) angle = entry(annotation, "/Rotate");
  const long long turns = angle.isInteger() ? angle.getIntValue() / 90 & 3 : 0;
  const layout::Point way = turns % 2 == 0 ? layout::Point{to_shown.a, to_shown.b}
                                           : layout::Point{to_shown.c, to_shown.d};
  return turns < 2 ? way : way * -1;
}

layout::Point commonest_direction(const std::vector<Glyph>& glyphs) {
  layout::Point sum;
  for (const Glyph& glyph : glyphs) sum = sum + glyph.direction;
  if (std::abs(sum.y) > std::abs(sum.x)) return {0, std::copysign(1.0F, sum.y)};
  return {sum.x < 0 ? -1.0F : 1.0F, 0};
}

// Forms often print an empty box where the field lies.
bool is_printed_box(const Glyph& glyph) {
  const char32_t c = glyph.text[0];
  const bool in_symbol_font = c >= 0xE000 && c <= 0xF8FF;
  return in_symbol_font ||
         std::u32string_view(U"☐□▢◻○◯❍❏❐❑❒\uFFFD").find(c) != std::u32string::npos;
}

bool has_room_on(const Box& page, const Box& box) {
  constexpr float farthest = 1e7F;  // In points. Layout needs finite numbers.
  return !intersection(box, page).empty() && box.width() + box.height() < farthest;
}

std::vector<Box> boxes_of_fields(const LoadedPage& page, const pdfium::Matrix& to_shown) {
  std::vector<Box> boxes;
  for (int at = 0, count = pdfium::FPDFPage_GetAnnotCount(page.handle()); at < count; ++at) {
    const pdfium::Owned<pdfium::Annotation> owned(pdfium::FPDFPage_GetAnnot(page.handle(), at));
    if (pdfium::FPDFAnnot_GetSubtype(owned.get()) == pdfium::annotation_widget) {
      boxes.push_back(place_of(owned.get(), to_shown));
    }
  }
  return boxes;
}

[[noreturn]] void fail_to_read_annotations() {
  throw Failure(protocol::Code::damaged, "the text of the page's annotations is damaged");
}

// In place of an appearance that cannot be read. Only fields and notes have one.
std::optional<std::u32string> string_behind(const LoadedPage& page, int index) {
  const pdfium::Owned<pdfium::Annotation> owned(pdfium::FPDFPage_GetAnnot(page.handle(), index));
  pdfium::Annotation* annotation = owned.get();
  const int subtype = pdfium::FPDFAnnot_GetSubtype(annotation);
  if (subtype == pdfium::annotation_free_text) return string_entry(annotation, "Contents");
  if (subtype != pdfium::annotation_widget) return std::nullopt;
  const objects::Object stored = stored_annotation(page, index);
  const std::string type = objects::name_of(objects::inherited_entry(stored, "/FT"));
  if (type == "/Sig") return std::nullopt;
  if (type == "/Btn") return appearances::letters_of(entry(entry(stored, "/MK"), "/CA"));
  const int flags = pdfium::FPDFAnnot_GetFormFieldFlags(page.form(), annotation);
  return (flags & pdfium::field_flag_password) != 0 ? U"" : value_shown_by(page.form(), annotation);
}

}  // namespace

AnnotationText::AnnotationText(const LoadedPage& page, const pdfium::Matrix& to_shown,
                               const Box& bounds) {
  std::vector<Source> drawn;
  for (int at = 0, count = pdfium::FPDFPage_GetAnnotCount(page.handle()); at < count; ++at) {
    const pdfium::Owned<pdfium::Annotation> owned(pdfium::FPDFPage_GetAnnot(page.handle(), at));
    pdfium::Annotation* annotation = owned.get();
    const int subtype = pdfium::FPDFAnnot_GetSubtype(annotation);
    if (!owned || subtype == pdfium::annotation_link || subtype == pdfium::annotation_popup)
      continue;
    Source source{at, place_of(annotation, to_shown), is_in_hidden_layer(annotation)};
    if ((pdfium::FPDFAnnot_GetFlags(annotation) & unseen_flags) != 0 && !source.layer_off) continue;
    const bool is_widget = subtype == pdfium::annotation_widget;
    const int type = is_widget ? pdfium::FPDFAnnot_GetFormFieldType(page.form(), annotation) : 0;
    const int flags = is_widget ? pdfium::FPDFAnnot_GetFormFieldFlags(page.form(), annotation) : 0;
    const bool is_note = subtype == pdfium::annotation_free_text;
    const bool has_room = has_room_on(bounds, source.box);
    if (type == pdfium::field_check_box || type == pdfium::field_radio_button) {
      if (has_room) stated_.push_back({source, is_ticked(page, annotation, at) ? U"☒" : U"☐"});
      continue;
    }
    source.is_whole = type == pdfium::field_combo_box ||
                      (type == pdfium::field_text && (flags & pdfium::field_flag_password) == 0);
    source.wraps = is_note || (flags & pdfium::field_flag_multiline) != 0;
    std::optional<std::u32string> text;
    if (has_room && has_kept_appearance(annotation)) {
      source.wraps = true;
      text = appearances::letters_of(objects::inherited_entry(stored_annotation(page, at), "/V"));
    } else if (has_room && (is_note || source.is_whole || type == pdfium::field_list_box)) {
      text = stated_text(page, annotation, at, is_note);
    } else if (has_room &&
               (subtype == pdfium::annotation_stamp || subtype == pdfium::annotation_line)) {
      text = stated_label(page, annotation, at, subtype == pdfium::annotation_stamp);
    }
    if (text) {
      add_string(page, source, std::move(*text), to_shown);
    } else if (appearance_may_have_text(annotation)) {
      drawn.push_back(source);
    }
  }
  if (drawn.empty() || read_appearances(page, drawn, to_shown, bounds)) return;
  for (const Source& source : drawn) {
    if (!has_room_on(bounds, source.box)) continue;
    if (std::optional<std::u32string> text = string_behind(page, source.index)) {
      add_string(page, source, std::move(*text), to_shown);
    } else {
      is_whole_ = false;
    }
  }
}

void AnnotationText::add_string(const LoadedPage& page, const Source& source, std::u32string text,
                                const pdfium::Matrix& to_shown) {
  const objects::Object stored = stored_annotation(page, source.index);
  const layout::Point way = stated_direction(stored, to_shown);
  const float unit = std::hypot(way.x, way.y);
  const double size =
      appearances::font_size_of(stored, entry(page.owner().parser().catalog(), "/AcroForm"));
  stated_.push_back({source, std::move(text), way * (1 / unit), unit * static_cast<float>(size)});
}

// It treats such text like that in a layer that is off.
void AnnotationText::hide_white_on_white(const LoadedPage& page, const pdfium::Matrix& to_shown,
                                         const Box& bounds) {
  constexpr float scale = 2;  // Pixels to a point.
  std::vector<PlacedObject*> white;
  Box part;
  for (PlacedObject& text : objects_.texts) {
    unsigned red = 0;
    unsigned green = 0;
    unsigned blue = 0;
    unsigned alpha = 0;
    pdfium::FPDFPageObj_GetFillColor(text.handle, &red, &green, &blue, &alpha);
    const Box place = intersection(text.bounds, bounds);
    if (place.empty() ||
        contrast(red << 16U | green << 8U | blue, bare_paper) > faintest_contrast) {
      continue;
    }
    part = white.empty() ? place : united(part, place);
    white.push_back(&text);
  }
  if (white.empty()) return;
  std::ignore = supply_appearances(page);
  // Only the copy shows fields, and only the page what lies under them.
  const Snapshot ground({page.handle(), to_shown, part, scale, true});
  const Snapshot own({copy_.get(), to_shown, part, scale});
  const layout::BoxTree fields(boxes_of_fields(page, to_shown));
  for (PlacedObject* text : white) {
    const auto is_white = [&](const Snapshot& picture) {
      return picture.contrast_within(text->bounds) <= faintest_contrast &&
             picture.has_colour(bare_paper, text->bounds);
    };
    int stacked = 0;  // The copy lacks the fields that have no text, which may be its ground.
    fields.search(box_at(text->bounds.centre()),
                  [&](std::size_t /*unused*/) { return ++stacked < 2; });
    if (stacked < 2 && is_white(ground) && is_white(own)) {
      text->layer_off = true;
    }
  }
}

bool AnnotationText::read_appearances(const LoadedPage& page, const std::vector<Source>& sources,
                                      const pdfium::Matrix& to_shown, const Box& bounds) {
  document_.reset(pdfium::FPDF_CreateNewDocument());
  const int index = page.index();
  pdfium::FPDF_ImportPagesByIndex(document_.get(), page.document(), &index, 1, 0);
  // It stays open until the second load, which then finds its fonts ready.
  const pdfium::Owned<pdfium::Page> first(pdfium::FPDF_LoadPage(document_.get(), 0));
  if (!first) fail_to_read_annotations();
  for (int at = pdfium::FPDFPage_GetAnnotCount(first.get()); at-- > 0;) {
    if (std::ranges::binary_search(sources, at, {}, &Source::index)) {
      const pdfium::Owned<pdfium::Annotation> wanted(pdfium::FPDFPage_GetAnnot(first.get(), at));
      pdfium::FPDFAnnot_SetFlags(wanted.get(), 0);
    } else {
      pdfium::FPDFPage_RemoveAnnot(first.get(), at);
    }
  }
  pdfium::FPDFPage_Flatten(first.get(), 0);
  copy_.reset(pdfium::FPDF_LoadPage(document_.get(), 0));
  if (!copy_) fail_to_read_annotations();

  // The annotations are now one form, after the page's own objects.
  const int own = pdfium::FPDFPage_CountObjects(first.get());
  if (pdfium::FPDFPage_CountObjects(copy_.get()) != own + 1 ||
      pdfium::FPDFPageObj_GetType(pdfium::FPDFPage_GetObject(copy_.get(), own)) !=
          pdfium::object_form) {
    return false;
  }
  for (int at = 0; at < own; ++at) {
    pdfium::FPDFPageObj_SetIsActive(pdfium::FPDFPage_GetObject(copy_.get(), at), 0);
  }
  pdfium::Object* form = pdfium::FPDFPage_GetObject(copy_.get(), own);
  const pdfium::Matrix identity{1, 0, 0, 1, 0, 0};  // The content may leave a transform in force.
  pdfium::FPDFPageObj_SetMatrix(form, &identity);
  objects_ = list_annotation_objects(form, to_shown, bounds);

  // PDFium passes over an appearance that has no size. Then the places tell which is whose.
  const auto passed_over = std::ssize(sources) - pdfium::FPDFFormObj_CountObjects(form);
  if (passed_over < 0) fail_to_read_annotations();
  std::ptrdiff_t skipped = 0;
  std::uint32_t last = 0;
  for (PlacedObject& text : objects_.texts) {
    const auto source = [&] { return sources.begin() + (text.annotation - 1) + skipped; };
    if (std::exchange(last, text.annotation) != text.annotation) {
      while (skipped < passed_over && intersection(source()->box, text.bounds).empty()) ++skipped;
    }
    text.layer_off = source()->layer_off;
    if (source()->is_whole && !intersection(source()->box, bounds).empty()) {
      text.clip = united(bounds, text.bounds);
    }
  }
  hide_white_on_white(page, to_shown, bounds);
  glyphs_ = read_glyphs(copy_.get(), objects_.texts, to_shown);
  return true;
}

void AnnotationText::adopt_flattened(const PageObjects& objects, std::vector<PageGlyph>& shown) {
  constexpr std::uint32_t first_number = 1U << 30U;  // Above those of the annotations.
  std::erase_if(shown, [&](const PageGlyph& each) {
    return each.glyph.annotation == 0 &&
           std::ranges::binary_search(objects.boxes, each.object->field, {}, &PlacedBox::field);
  });
  for (PageGlyph& each : shown) {
    if (each.object->field != 0 && each.glyph.annotation == 0) {
      each.glyph.annotation = first_number + each.object->field;
    }
  }
  for (const PlacedBox& box : objects.boxes) {
    stated_.push_back({{.box = box.bounds}, box.ticked ? U"☒" : U"☐"});
  }
}

void AnnotationText::add_stated(std::vector<Glyph>& shown, std::vector<Glyph>& hidden) const {
  if (stated_.empty()) return;
  const auto is_check_box = [](const Stated& each) {
    return dot(each.direction, each.direction) == 0;
  };
  std::vector<Box> check_boxes;
  for (const Stated& each : stated_) {
    if (is_check_box(each) && !each.source.layer_off) check_boxes.push_back(each.source.box);
  }
  const layout::BoxTree tree(check_boxes);
  std::erase_if(shown, [&](const Glyph& glyph) {
    bool under = false;
    if (is_printed_box(glyph)) {
      tree.search(box_at(glyph.ink.centre()),
                  [&](std::size_t /*unused*/) { return !(under = true); });
    }
    return under;
  });

  const layout::Point usual = commonest_direction(shown);
  std::uint32_t number = objects_.texts.empty() ? 0 : objects_.texts.back().annotation;
  for (const Stated& each : stated_) {
    ++number;
    const TextFrame frame{each.source.box, is_check_box(each) ? usual : each.direction, each.size,
                          each.source.wraps};
    for (Glyph& glyph : typeset(each.text, frame)) {
      glyph.annotation = number;
      if (is_check_box(each)) glyph.ink = frame.box;
      (each.source.layer_off ? hidden : shown).push_back(std::move(glyph));
    }
  }
}

std::vector<Box> covering_annotations(const LoadedPage& page, const pdfium::Matrix& to_shown) {
  constexpr double darkest_marker = 0.25;  // Of full brightness. Text shows through a lighter one.
  const auto is_dark = [](objects::Object colour) {
    if (!colour.isArray()) return true;
    std::vector<objects::Object> parts = colour.getArrayAsVector();
    const auto is_bright = [](objects::Object& part) {
      return part.isNumber() && part.getNumericValue() > darkest_marker;
    };
    return parts.size() == 4 ? is_bright(parts[3]) : std::ranges::none_of(parts, is_bright);
  };
  std::vector<Box> boxes;
  for (int at = 0, count = pdfium::FPDFPage_GetAnnotCount(page.handle()); at < count; ++at) {
    const pdfium::Owned<pdfium::Annotation> annotation(
        pdfium::FPDFPage_GetAnnot(page.handle(), at));
    const int subtype = pdfium::FPDFAnnot_GetSubtype(annotation.get());
    // From free text to highlight: notes, lines and shapes.
    const bool paints =
        (subtype >= pdfium::annotation_free_text && subtype < pdfium::annotation_highlight) ||
        subtype == pdfium::annotation_stamp || subtype == pdfium::annotation_ink ||
        subtype == pdfium::annotation_redact ||
        (subtype == pdfium::annotation_highlight &&
         is_dark(entry(stored_annotation(page, at), "/C")));
    if (!paints || (pdfium::FPDFAnnot_GetFlags(annotation.get()) & unseen_flags) != 0) continue;
    if (const Box box = place_of(annotation.get(), to_shown); !box.empty()) boxes.push_back(box);
  }
  return boxes;
}

}  // namespace spool::worker
