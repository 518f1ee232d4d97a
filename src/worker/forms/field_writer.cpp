#include "worker/forms/field_writer.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string_view>

#include <qpdf/QUtil.hh>

#include "base/quote.hpp"
#include "worker/draw/appearances/display_order.hpp"
#include "worker/draw/appearances/entries.hpp"
#include "worker/draw/appearances/text_boxes.hpp"
#include "worker/file/tokens.hpp"
#include "worker/forms/flatten.hpp"
#include "worker/forms/stored_fonts.hpp"
#include "worker/layout/unicode.hpp"
#include "worker/objects/streams.hpp"
#include "worker/objects/text_string.hpp"
#include "worker/pdfium/fields.hpp"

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

bool is_drawable(Object look) { return look.isStream() && entry(look, "/BBox").isRectangle(); }

// The bytes of its strings, less spaces. Nothing if it may show a value in another way, as a
// barcode does.
std::optional<std::string> strings_shown_by(const Object& appearance) {
  constexpr std::size_t longest = std::size_t{1} << 20U;  // In bytes.
  constexpr std::size_t longest_frame = 4096;
  if (!is_drawable(appearance)) return "";
  const std::optional<std::string> operators = objects::data_of(appearance, longest);
  if (!operators) return std::nullopt;
  std::string shown;
  std::string operands;
  bool has_picture = false;
  for_each_token(*operators, [&](const Token& token) {
    if (token.type == Token::Type::string) operands += token.value;
    if (token.type != Token::Type::word) return;
    const std::string_view word = token.value;
    if (word == "Tj" || word == "TJ" || word == "'" || word == "\"") shown += operands;
    has_picture |= word == "Do" || word == "BI";
    operands.clear();
  });
  if (shown.empty() && (has_picture || operators->size() > longest_frame)) return std::nullopt;
  std::erase_if(shown, [](char c) { return c == ' ' || c == '\r' || c == '\n'; });
  return shown;
}

// As far as can be told without the font.
bool spells(std::string_view bytes, std::u32string text) {
  std::erase_if(text, [](char32_t c) { return c <= U' '; });
  return std::ranges::equal(bytes, text,
                            [](unsigned char byte, char32_t c) { return char32_t{byte} == c; });
}

// From the first that is not 0.
template <class Char>
std::string digits_in(std::basic_string_view<Char> text) {
  std::string digits;
  for (const Char c : text) {
    if (c >= (digits.empty() ? '1' : '0') && c <= '9') digits += static_cast<char>(c);
  }
  return digits;
}

// Whether no format gives these bytes for this number, or for no value. Formats add signs and
// zeros, round, and mask all but the last digits.
bool shows_another_number(std::string_view bytes, std::u32string_view value) {
  if (value.find_first_not_of(U"0123456789+-.,") != value.npos) return false;
  const std::string shown = digits_in(bytes);
  const std::string stored = digits_in(value);
  if (shown.empty()) {
    const std::u32string_view whole = value.substr(0, value.find_first_of(U".,"));
    const bool is_masked = bytes.find_first_of("*Xx#") != bytes.npos;
    return bytes.find('0') != bytes.npos && !is_masked && !digits_in(whole).empty();
  }
  if (stored.ends_with(shown)) return false;
  if (stored.empty()) return true;
  constexpr std::size_t most_compared = 12;  // Digits, of the 15 that a double holds.
  const std::size_t count = std::min(shown.size(), most_compared);
  const auto leading = [&](std::string digits) {
    digits.resize(count + 1, '0');
    return std::stod(digits) / 10;
  };
  const auto is_near = [&](double one) { return std::abs(leading(shown) - one) <= 1; };
  return !is_near(leading(stored)) && !is_near(leading(stored) / 10);  // As 9.99 gives 10.0.
}

// From the same reading as the part `fields`.
appearances::FieldRows rows_for(const Field& field, const Widget& widget) {
  using appearances::letters_in;
  if (field.kind == FieldKind::button) {
    return {{appearances::letters_of(entry(entry(widget.annotation, "/MK"), "/CA"))}};
  }
  if (field.kind == FieldKind::text) {
    std::u32string text = letters_in(stored_text(widget));
    if (field.has(FieldFlag::password)) std::ranges::fill(text, U'*');
    return {{std::move(text)}};
  }
  const Chosen chosen = chosen_in(field, widget);
  if (field.has(FieldFlag::combo)) {
    if (!chosen.places.empty()) return {{letters_in(field.options[*chosen.places.begin()].shown)}};
    return {{letters_in(chosen.values.empty() ? "" : chosen.values.front())}};
  }
  appearances::FieldRows rows{.selected = chosen.places};
  for (const Option& option : field.options) rows.texts.push_back(letters_in(option.shown));
  std::set<std::string> strays(chosen.values.begin(), chosen.values.end());
  for (const std::size_t place : chosen.places) strays.erase(field.options[place].value);
  for (const std::string& value : strays) {
    rows.selected.insert(rows.texts.size());
    rows.texts.push_back(letters_in(value));
  }
  return rows;
}

// How a stored appearance compares with its field's value. Some programs store a value, and leave
// the appearance of the empty field, or of the last value.
struct Look {
  bool is_special = false;  // An icon or a script's format, which cannot be drawn again.
  bool is_zero = false;     // For that value, a format may show nothing.
  bool is_blank = false;
  bool has_text = false;
  bool differs = false;   // Its bytes may still be the right letters, in the codes of a font.
  bool is_wrong = false;  // They are plain text.
};

Look look_of(const Field& field, const Widget& widget) {
  const auto has_format = [](const Object& node) {
    return !entry(inherited_entry(node, "/AA"), "/F").isNull();
  };
  const Object old = normal_appearance(widget);
  if (field.kind == FieldKind::button) return {.is_special = true, .is_blank = !is_drawable(old)};
  const std::optional<std::string> shown = strings_shown_by(old);
  const appearances::FieldRows rows = rows_for(field, widget);
  const bool is_list = field.kind == FieldKind::choice && !field.has(FieldFlag::combo);
  const bool is_password = field.kind == FieldKind::text && field.has(FieldFlag::password);
  const std::u32string text = is_list ? U"" : rows.texts.front();
  const bool has_value = !text.empty() || !rows.selected.empty();
  Look look{
      .is_special = !is_password && (has_format(widget.annotation) || has_format(widget.field)),
      .is_zero = !is_list && text.find_first_not_of(U"0.,") == text.npos,
      .is_blank = !is_drawable(old) || (has_value && shown == ""),
      .has_text = shown && !shown->empty()};
  // With no value at all, the appearance is all that there is.
  if (!shown || (!has_value && inherited_entry(widget.annotation, "/V").isNull())) return look;
  look.differs = look.is_special ? !is_list && shows_another_number(*shown, text)
                                 : is_list || !spells(*shown, text);
  look.is_wrong =
      look.differs &&
      (is_password || std::ranges::all_of(*shown, [](char c) { return c > ' ' && c <= '~'; }));
  return look;
}

std::string state_when_ticked(const Widget& widget) {
  return widget.on_state.empty() ? "/Yes" : widget.on_state;
}

std::string explain_wrong_letter(char32_t letter) {
  const std::string named = "U+" + QUtil::uint_to_string_base(letter, 16, 4);
  std::string shown = base::in_quotes(layout::to_utf8({&letter, 1})) + " (";
  for (const char c : named) shown += c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
  return appearances::needs_shaping(letter) || is_in_shaped_script(letter)
             ? "has " + shown + "), of a script whose letters spool cannot shape"
             : "has " + shown + "), which no installed font has; install a font that does";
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

// Without it, viewers do not find the value.
void FieldWriter::link_to_parents(const Field& field) {
  for (const Widget& widget : field.widgets) {
    if (Object parent = widget.field; entry(widget.annotation, "/Parent").isNull() &&
                                      entry(widget.annotation, "/T").isNull() &&
                                      !entry(parent, "/T").isNull() && parent.isIndirect()) {
      revision_.set(widget.annotation, "/Parent", parent);
    }
  }
}

void FieldWriter::write(const Field& field, const Accepted& value) {
  if (for_good_ && !(value.text.empty() && value.chosen.empty()) &&
      std::ranges::none_of(field.widgets, outlasts_flattening)) {
    refuse_field(field.name, "is hidden, so flattening would lose its value");
  }
  link_to_parents(field);
  if (has_states(field.kind)) {
    for (const Field& own : namesakes_in(field)) {
      const auto found = std::ranges::find_if(own.widgets, [&](const Widget& widget) {
        return !value.chosen.empty() && (field.kind == FieldKind::check_box ||
                                         widget.option == field.widgets[value.chosen[0]].option);
      });
      const Widget* const chosen = found == own.widgets.end() ? nullptr : &*found;
      store(own, "/V", Object::newName(chosen == nullptr ? "/Off" : state_when_ticked(*chosen)));
      tick(own, chosen);
      for (const Widget& widget : own.widgets) supply_states(own, widget);
    }
    return;
  }
  if (field.kind == FieldKind::choice) {
    write_choice(field, value);
  } else {
    store(field, "/V", text_string(value.text));
  }
  // Acrobat would prefer this styled copy of the old value.
  store(field, "/RV", Object::newNull());
  for (const Field& own : namesakes_in(field)) {
    for (const Widget& widget : own.widgets) {
      const std::string why = install(own, widget, draw_text(own, widget));
      if (!why.empty()) refuse_field(field.name, why);
    }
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

void FieldWriter::tick(const Field& field, const Widget* chosen) {
  for (const Widget& widget : field.widgets) {
    const bool ticked = chosen != nullptr &&
                        (field.kind == FieldKind::check_box ||
                         (widget.on_state == chosen->on_state && widget.option == chosen->option));
    if (ticked || !widget.on_state.empty() || !normal_appearance(widget).isStream()) {
      revision_.set(widget.annotation, "/AS",
                    Object::newName(ticked ? state_when_ticked(widget) : "/Off"));
    }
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
  if (is_drawable(states.getKey(on_state)) && (!has_frame || states.getKey("/Off").isStream()))
    return;
  for (const std::string& state : {on_state, std::string("/Off")}) {
    if (is_drawable(states.getKey(state))) continue;
    Appearance out = blank_for(widget.annotation);
    if (!has_area(out)) return;
    appearances::draw_button(out, widget.annotation, form_, state == on_state);
    states.replaceKey(state, add_appearance(std::move(out)));
  }
  revision_.set(widget.annotation, "/AP", Object::newDictionary({{"/N", states}}));
}

void FieldWriter::refresh(const Field& field, bool may_be_stale) {
  if (field.kind == FieldKind::signature) return;
  link_to_parents(field);
  for (const Field& own : namesakes_in(field)) {
    if (!has_states(own.kind)) {
      for (const Widget& widget : own.widgets) refresh_text(own, widget, may_be_stale);
      continue;
    }
    tick(own, ticked_widget(own));
    for (const Widget& widget : own.widgets) {
      const bool ticked =
          objects::name_of(entry(widget.annotation, "/AS")) == state_when_ticked(widget);
      if (ticked || !normal_appearance(widget).isStream()) supply_states(own, widget);
    }
  }
}

void FieldWriter::refresh_text(const Field& field, const Widget& widget, bool may_be_stale) {
  if (for_good_ && !outlasts_flattening(widget)) return;
  const Look look = look_of(field, widget);
  // Styles would be lost.
  const bool is_plain = !look.is_special && inherited_entry(widget.annotation, "/RV").isNull();
  // That of a read-only field is often made by hand, as for a watermark.
  const bool is_checked = for_good_ && is_plain && !field.has(FieldFlag::read_only);
  const bool is_due =
      !is_drawable(normal_appearance(widget)) ||
      (look.is_blank && (may_be_stale || !look.is_special || (for_good_ && !look.is_zero))) ||
      (for_good_ && look.is_wrong) || (is_plain && may_be_stale) || (is_checked && look.differs);
  if (!is_due && !(is_checked && look.has_text)) return;
  Appearance drawn = draw_text(field, widget);
  const bool is_cut_off = is_checked && look.has_text && drawn.shrunk && drawn.wrong_letter == 0;
  if (!is_due && !is_cut_off) return;
  const std::string why = install(field, widget, std::move(drawn));
  if (why.empty()) return;
  if (for_good_ && (look.is_blank || look.is_wrong || is_cut_off)) refuse_field(field.name, why);
  if (look.is_blank) revision_.remove(widget.annotation, "/AP");  // Viewers then make their own.
}

Appearance FieldWriter::draw_text(const Field& field, const Widget& widget) {
  Appearance out = blank_for(widget.annotation);
  if (has_area(out)) {
    appearances::set_field(out, widget.annotation, form_, rows_for(field, widget),
                           document_.handle(), fonts_);
  }
  return out;
}

std::string FieldWriter::install(const Field& field, const Widget& widget, Appearance drawn) {
  if (!has_area(drawn)) return {};
  if (drawn.wrong_letter != 0) return explain_wrong_letter(drawn.wrong_letter);
  if (!drawn.complete) return "has more text than can be drawn";
  if (drawn.overflows && for_good_ && field.kind != FieldKind::button &&
      outlasts_flattening(widget)) {
    return "is too small for its text, of which flattening would lose a part";
  }
  revision_.set(widget.annotation, "/AP",
                Object::newDictionary({{"/N", add_appearance(std::move(drawn))}}));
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
