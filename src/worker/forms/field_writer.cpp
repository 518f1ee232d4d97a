#include "worker/forms/field_writer.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <qpdf/QUtil.hh>

#include "base/quote.hpp"
#include "worker/draw/appearances/display_order.hpp"
#include "worker/draw/appearances/entries.hpp"
#include "worker/draw/appearances/text_boxes.hpp"
#include "worker/file/failure.hpp"
#include "worker/file/tokens.hpp"
#include "worker/forms/stored_fonts.hpp"
#include "worker/layout/unicode.hpp"
#include "worker/objects/streams.hpp"
#include "worker/objects/text_string.hpp"

namespace spool::worker::forms {
namespace {

using appearances::Appearance;
using objects::entry;
using objects::inherited_entry;
using objects::Object;
using pdf::FieldKind;

// As large as the widget, with its origin at the bottom left.
Appearance blank_for(const Object& widget) {
  const std::vector<double> corners = appearances::numbers_of(entry(widget, "/Rect"));
  if (corners.size() != 4) return {};
  constexpr double largest = 1e6;  // In points. It keeps what follows finite.
  const auto side = [&](std::size_t at) {
    return static_cast<float>(std::fmin(std::abs(corners[at + 2] - corners[at]), largest));
  };
  return {.box = {.left = 0, .top = side(1), .right = side(0), .bottom = 0}};
}

bool has_area(const Appearance& appearance) {
  return appearance.box.right > 0 && appearance.box.top > 0;
}

Object normal_appearance(const Widget& widget) {
  return entry(entry(widget.annotation, "/AP"), "/N");
}

// Some programs store a value, and leave the empty field's appearance.
bool shows_nothing(const Object& appearance) {
  constexpr std::size_t longest_frame = 4096;  // In bytes.
  const std::optional<std::string> operators = objects::data_of(appearance, longest_frame);
  if (!operators) return false;
  bool has_text = false;
  bool shows = false;
  for_each_token(*operators, [&](const Token& token) {
    has_text |= token.type == Token::Type::string && !token.value.empty();
    shows |= token.type == Token::Type::word && (token.value == "Do" || token.value == "BI");
  });
  return !has_text && !shows;
}

std::string state_when_ticked(const Widget& widget) {
  return widget.on_state.empty() ? "/Yes" : widget.on_state;
}

std::string explain_wrong_letter(char32_t letter) {
  const std::string named = "U+" + QUtil::uint_to_string_base(letter, 16, 4);
  std::string shown = base::in_quotes(layout::to_utf8({&letter, 1})) + " (";
  for (const char c : named) shown += c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
  return appearances::needs_shaping(letter)
             ? "has " + shown + "), of a script whose letters spool cannot shape"
             : "has " + shown + "), which no installed font has; install a font that does";
}

[[noreturn]] void refuse_to_draw(const Field& field, const std::string& why) {
  throw Failure(protocol::Code::invalid_value, "field " + base::in_quotes(field.name) + " " + why);
}

}  // namespace

FieldWriter::FieldWriter(Document& document, Revision& revision, bool for_good)
    : document_(document),
      revision_(revision),
      for_good_(for_good),
      form_(entry(document.parser().catalog(), "/AcroForm")),
      fonts_(document.code_maps()) {}

// Some programs put a value on the widget, where it would hide the field's.
void FieldWriter::store(const Field& field, const std::string& key, const Object& value) {
  for (const Widget& widget : field.widgets) {
    revision_.set(widget.field, key, value);
    if (!entry(widget.annotation, key).isNull()) revision_.set(widget.annotation, key, value);
  }
}

void FieldWriter::write(const Field& field, const Accepted& value) {
  for (const Widget& widget : field.widgets) {
    // Without it, viewers do not find the value.
    if (Object parent = widget.field; entry(widget.annotation, "/Parent").isNull() &&
                                      entry(widget.annotation, "/T").isNull() &&
                                      !entry(parent, "/T").isNull() && parent.isIndirect()) {
      revision_.set(widget.annotation, "/Parent", parent);
    }
  }
  if (field.kind == FieldKind::check_box || field.kind == FieldKind::radio) {
    return write_buttons(field, value);
  }
  if (field.kind == FieldKind::choice) {
    write_choice(field, value);
  } else {
    store(field, "/V", text_string(value.text));
  }
  store(field, "/RV",
        Object::newNull());  // Acrobat would prefer this styled copy of the old value.
  for (const Widget& widget : field.widgets) {
    if (const std::string why = draw_text(field, widget); !why.empty()) refuse_to_draw(field, why);
  }
}

void FieldWriter::write_choice(const Field& field, const Accepted& value) {
  // The file's own strings, since some viewers compare bytes.
  const std::vector<Object> options =
      objects::as_list(inherited_entry(field.widgets.front().annotation, "/Opt"));
  std::vector<Object> texts;
  std::vector<Object> places;
  for (const std::size_t place : value.chosen) {
    std::vector<Object> option;
    if (place < options.size()) option = objects::as_list(options[place]);
    const bool is_usable = !option.empty() && option.front().isString();
    texts.push_back(is_usable ? option.front() : text_string(field.options[place].value));
    places.push_back(Object::newInteger(static_cast<long long>(place)));
  }
  if (texts.empty()) texts.push_back(text_string(value.text));
  store(field, "/V", texts.size() == 1 ? texts.front() : Object::newArray(texts));
  store(field, "/I", places.empty() ? Object::newNull() : Object::newArray(places));
  if (field.has(FieldFlag::combo) || value.chosen.empty()) return;

  // The list is scrolled no further than shows all that is chosen, or else the first of it.
  const Object& list = field.widgets.front().annotation;
  const Appearance shape = blank_for(list);
  const bool is_turned = objects::integer_of(entry(entry(list, "/MK"), "/R")) % 180 != 0;
  const int rows =
      appearances::rows_in_list(list, form_, is_turned ? shape.box.right : shape.box.top);
  const int top = std::clamp(static_cast<int>(value.chosen.back()) + 1 - rows, 0,
                             static_cast<int>(value.chosen.front()));
  store(field, "/TI", top == 0 ? Object::newNull() : Object::newInteger(top));
}

void FieldWriter::write_buttons(const Field& field, const Accepted& value) {
  const std::string chosen =
      value.chosen.empty() ? "/Off" : state_when_ticked(field.widgets[value.chosen.front()]);
  store(field, "/V", Object::newName(chosen));
  for (const Widget& widget : field.widgets) {
    const bool ticked =
        !value.chosen.empty() && (field.kind == FieldKind::check_box || widget.on_state == chosen);
    revision_.set(widget.annotation, "/AS",
                  Object::newName(ticked ? state_when_ticked(widget) : "/Off"));
    supply_states(field, widget);
  }
}

void FieldWriter::supply_states(const Field& field, const Widget& widget) {
  if (field.kind == FieldKind::radio && widget.on_state.empty()) return;  // It is no option.
  const std::string on_state = state_when_ticked(widget);
  Object old = normal_appearance(widget);
  Object states =
      old.isDictionary() ? Object::newDictionary(old.getDictAsMap()) : Object::newDictionary();
  const Object looks = entry(widget.annotation, "/MK");
  const bool has_frame = !entry(looks, "/BC").isNull() || !entry(looks, "/BG").isNull();
  if (states.getKey(on_state).isStream() && (!has_frame || states.getKey("/Off").isStream()))
    return;
  for (const std::string& state : {on_state, std::string("/Off")}) {
    if (states.getKey(state).isStream()) continue;
    Appearance out = blank_for(widget.annotation);
    if (!has_area(out)) return;
    appearances::draw_button(out, widget.annotation, form_, state == on_state);
    states.replaceKey(state, add_appearance(std::move(out)));
  }
  revision_.set(widget.annotation, "/AP", Object::newDictionary({{"/N", states}}));
}

void FieldWriter::refresh(const Field& field, bool may_be_stale) {
  if (field.kind == FieldKind::signature) return;
  if (field.kind == FieldKind::check_box || field.kind == FieldKind::radio) {
    const pdf::FieldValue value = value_of(field);
    for (const Widget& widget : field.widgets) {
      const bool ticked = value == pdf::FieldValue(true) ||
                          (!widget.option.empty() && value == pdf::FieldValue(widget.option));
      if (ticked)
        revision_.set(widget.annotation, "/AS", Object::newName(state_when_ticked(widget)));
      if (ticked || !normal_appearance(widget).isStream()) supply_states(field, widget);
    }
    return;
  }
  for (const Widget& widget : field.widgets) refresh_text(field, widget, may_be_stale);
}

void FieldWriter::refresh_text(const Field& field, const Widget& widget, bool may_be_stale) {
  Object old = normal_appearance(widget);
  const bool is_blank =
      !old.isStream() ||
      (!objects::text_of(inherited_entry(widget.annotation, "/V")).empty() && shows_nothing(old));
  // An icon, a script's format or styled text cannot be drawn again. A format may show nothing.
  const bool is_special = field.kind == FieldKind::button ||
                          !entry(inherited_entry(widget.annotation, "/AA"), "/F").isNull() ||
                          !inherited_entry(widget.annotation, "/RV").isNull();
  const bool is_due = is_special ? may_be_stale && is_blank : may_be_stale || is_blank;
  if (old.isStream() && !is_due) return;
  const std::string why = draw_text(field, widget);
  if (why.empty() || !is_blank) return;
  if (for_good_) refuse_to_draw(field, why);
  revision_.remove(widget.annotation, "/AP");  // Viewers then make their own.
}

std::string FieldWriter::draw_text(const Field& field, const Widget& widget) {
  Appearance out = blank_for(widget.annotation);
  if (!has_area(out)) return {};
  appearances::set_field(out, widget.annotation, form_, document_.handle(), fonts_);
  if (out.wrong_letter != 0) return explain_wrong_letter(out.wrong_letter);
  if (!out.complete) return "has more text than can be drawn";
  constexpr std::int64_t hidden = pdfium::annotation_flag_hidden | pdfium::annotation_flag_no_view;
  if (out.overflows && for_good_ && widget.page >= 0 && field.kind != FieldKind::button &&
      (objects::integer_of(entry(widget.annotation, "/F")) & hidden) == 0) {
    return "is too small for its text, of which flattening would lose a part";
  }
  revision_.set(widget.annotation, "/AP",
                Object::newDictionary({{"/N", add_appearance(std::move(out))}}));
  return {};
}

Object FieldWriter::add_appearance(Appearance appearance) {
  Object resources = Object::newDictionary();
  wanted_fonts_.emplace_back(resources, std::move(appearance.fonts));
  const Object::Rectangle box(0, 0, appearance.box.right, appearance.box.top);
  return revision_.add_stream(Object::newDictionary({{"/Type", Object::newName("/XObject")},
                                                     {"/Subtype", Object::newName("/Form")},
                                                     {"/BBox", Object::newArray(box)},
                                                     {"/Resources", resources}}),
                              std::move(appearance.content));
}

void FieldWriter::finish() {
  std::map<std::size_t, Object> stored;
  for (auto& [resources, places] : wanted_fonts_) {
    Object named = Object::newDictionary();
    for (const std::size_t place : places) {
      const appearances::FontSet::Font& font = fonts_.fonts()[place];
      if (!stored.contains(place)) stored.emplace(place, store_font(revision_, font));
      named.replaceKey(font.resource, stored.at(place));
    }
    if (!places.empty()) resources.replaceKey("/Font", named);
  }
}

}  // namespace spool::worker::forms
