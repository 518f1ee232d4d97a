#include "worker/draw/appearances/text_boxes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "worker/draw/appearances/display_order.hpp"
#include "worker/draw/appearances/entries.hpp"
#include "worker/draw/appearances/shapes.hpp"
#include "worker/draw/appearances/typesetter.hpp"
#include "worker/objects/font_encoding.hpp"

namespace spool::worker::appearances {
namespace {

using objects::entry;
using objects::inherited_entry;

// In ems, and about those of Helvetica.
constexpr double line_pitch = 1.15;
constexpr double ascent = 0.9;
// In points.
constexpr double text_padding = 1;
constexpr int largest_automatic_size = 12;  // For several lines.
constexpr int smallest_automatic_size = 4;

// Bits of a field's /Ff.
constexpr unsigned multiline_flag = 1U << 12U;
constexpr unsigned password_flag = 1U << 13U;
constexpr unsigned push_button_flag = 1U << 16U;
constexpr unsigned combo_flag = 1U << 17U;
constexpr unsigned comb_flag = 1U << 24U;

struct TextStyle {
  FontStyle font{};
  objects::Object embedded = objects::Object::newNull();  // The font, if the file has all of it.
  double size = 0;                                        // In points. 0 is whatever fits.
  std::vector<double> colour{0};
  double alignment = 0;  // The share of the spare width that goes on the left.
};

int whole_or_zero(const objects::Object& value) {
  return static_cast<int>(std::clamp(number_or(value, 0), -2e9, 2e9));
}

void read_font(TextStyle& style, const std::string& resource, const objects::Object& form) {
  objects::Object font = entry(entry(entry(form, "/DR"), "/Font"), resource);
  const std::string base = name_of(entry(font, "/BaseFont"));
  const std::string name = plain_font_name(base.empty() ? resource : base);
  // The short names are those that Acrobat gives to the standard fonts.
  const auto is = [&](std::initializer_list<const char*> parts, std::string_view short_names) {
    return (name.size() == 4 && short_names.find(name) != short_names.npos) ||
           std::ranges::any_of(parts, [&](auto part) { return name.find(part) != name.npos; });
  };
  style.font = {.bold = is({"bold"}, "hebo tibo cobo"),
                .italic = is({"italic", "oblique"}, "heit tiit coit"),
                .serif = is({"times", "georgia", "mincho", "song"}, "tiro tibo tiit"),
                .fixed_pitch = is({"cour", "mono"}, "cobo coit")};
  const objects::Object whole = font;
  objects::Object descendants = entry(font, "/DescendantFonts");
  if (descendants.isArray() && descendants.getArrayNItems() > 0) font = descendants.getArrayItem(0);
  const bool is_subset = base.find('+') != base.npos;
  const auto is_there = [&](const char* key) {
    return entry(entry(font, "/FontDescriptor"), key).isStream();
  };
  if (!is_subset &&
      std::ranges::any_of(std::array{"/FontFile", "/FontFile2", "/FontFile3"}, is_there)) {
    style.embedded = whole;
  }
}

// PDFium can set only the letters that have a code.
bool has_codes_for(const objects::Object& font, std::u32string_view text) {
  if (!objects::Object(font).isDictionary()) return false;
  CodeMaps maps;
  const objects::FontEncoding encoding(font, maps);
  if (encoding.is_composite() && !encoding.has_unicode_map()) {
    constexpr char32_t first_cjk_letter = 0x2E80;  // PDFium knows the codes of those scripts.
    return std::ranges::all_of(text, [](char32_t c) { return c <= 0xFF || c >= first_cjk_letter; });
  }
  std::set<char32_t> missing(text.begin(), text.end());
  missing.erase(missing.begin(), missing.upper_bound(0xFF));
  const std::uint32_t codes = encoding.is_composite() ? 0x10000 : 0x100;
  for (std::uint32_t code = 0; code < codes && !missing.empty(); ++code) {
    for (const char32_t letter : encoding.characters_of(code)) missing.erase(letter);
  }
  return missing.empty();
}

TextStyle text_style_of(const objects::Object& annotation, const objects::Object& form) {
  const auto setting = [&](const char* key) {
    objects::Object own = inherited_entry(annotation, key);
    return own.isNull() ? entry(form, key) : own;
  };
  TextStyle style{.alignment = std::clamp(whole_or_zero(setting("/Q")), 0, 2) / 2.0};
  objects::Object defaults = setting("/DA");
  const std::string operators = defaults.isString() ? defaults.getStringValue() : "";
  std::string font;
  std::vector<double> operands;
  for (std::size_t at = 0; (at = operators.find_first_not_of(" \t\r\n", at)) != operators.npos;) {
    const std::string word = operators.substr(at, operators.find_first_of("/ \t\r\n", at + 1) - at);
    at += word.size();
    if (word.starts_with('/')) {
      font = word;
    } else if (word.find_first_not_of("0123456789+-.") == word.npos) {
      operands.push_back(std::strtod(word.c_str(), nullptr));
    } else {
      if (word == "Tf" && !operands.empty()) style.size = std::abs(operands.back());
      if (word == "g" || word == "rg" || word == "k") style.colour = operands;
      operands.clear();
    }
  }
  if (!font.empty()) read_font(style, font, form);
  return style;
}

// A box of text, in which the origin is at the bottom left as the text is read.
class TextBox {
 public:
  // `degrees` go anticlockwise.
  TextBox(Appearance& out, pdfium::Rect box, int degrees)
      : out_(out), width_(box.right - box.left), height_(box.top - box.bottom) {
    const int turns = (degrees / 90 % 4 + 4) % 4;
    const double cosine = turns == 0 ? 1 : turns == 2 ? -1 : 0;
    const double sine = turns == 1 ? 1 : turns == 3 ? -1 : 0;
    out.add({cosine, sine, -sine, cosine, turns == 1 || turns == 2 ? box.right : box.left,
             turns >= 2 ? box.top : box.bottom},
            "cm");
    if (turns % 2 != 0) std::swap(width_, height_);
  }

  void fill() { out_.add({0, 0, width_, height_}, "re f"); }

  void draw_border(double width, bool underline = false) {
    if (width == 0) return;
    if (underline) {
      out_.add({0, width / 2}, "m");
      out_.add({width_, width / 2}, "l S");
    } else {
      out_.add({width / 2, width / 2, width_ - width, height_ - width}, "re S");
    }
  }

  // What follows is drawn within a border of this width.
  void inset(double border) {
    out_.add({1, 0, 0, 1, border, border}, "cm");
    width_ -= 2 * border;
    height_ -= 2 * border;
    out_.add({0, 0, width_, height_}, "re W n");
  }

  void write_line(Typesetter& typesetter, const TextStyle& style, std::u32string_view text) {
    const Typesetter::Line line = typesetter.line_of(text);
    const double size = size_for_one_line(style, room() / line.width);
    write(typesetter, style, line, middle_baseline(size), size);
  }

  void write_cells(Typesetter& typesetter, const TextStyle& style, std::u32string_view text,
                   int cells) {
    const double cell = width_ / cells;
    const double size = size_for_one_line(style, cell);
    const std::u32string letters = typesetter.line_of(text).letters;
    const double spare = std::max(cells - static_cast<double>(letters.size()), 0.0);
    double x = (std::floor(spare * style.alignment) + 0.5) * cell;
    out_.fill_with(style.colour);
    for (const char32_t letter : letters) {
      const Typesetter::Line one = typesetter.line_of({&letter, 1});
      typesetter.draw(out_, one, x - one.width * size / 2, middle_baseline(size), size);
      x += cell;
    }
  }

  void write_paragraphs(Typesetter& typesetter, const TextStyle& style, std::u32string_view text) {
    double size = style.size > 0 ? style.size : largest_automatic_size;
    std::vector<Typesetter::Line> lines = typesetter.lines_of(text, room() / size);
    while (style.size == 0 && size > smallest_automatic_size &&
           static_cast<double>(lines.size()) * size * line_pitch > height_) {
      lines = typesetter.lines_of(text, room() / --size);
    }
    write_rows(typesetter, style, lines, size, {});
  }

  void write_rows(Typesetter& typesetter, const TextStyle& style,
                  const std::vector<Typesetter::Line>& lines, double size,
                  const std::set<std::size_t>& selected) {
    constexpr std::array selection_colour{0.6, 0.75, 0.85};
    double top = height_;
    for (std::size_t row = 0; row < lines.size() && top > 0; ++row, top -= size * line_pitch) {
      if (selected.contains(row)) {
        out_.fill_with(selection_colour);
        out_.add({0, top, width_, -size * line_pitch}, "re f");
      }
      write(typesetter, style, lines[row], top - size * ascent, size);
    }
  }

 private:
  double room() const { return width_ - 2 * text_padding; }
  double middle_baseline(double size) const {
    return (height_ + size * line_pitch) / 2 - size * ascent;
  }
  double size_for_one_line(const TextStyle& style, double fitting_across) const {
    if (style.size > 0) return style.size;
    return std::fmax(std::fmin(height_ / line_pitch, fitting_across), smallest_automatic_size);
  }

  void write(Typesetter& typesetter, const TextStyle& style, const Typesetter::Line& line, double y,
             double size) {
    const double spare = std::max(room() - line.width * size, 0.0);
    if (!out_.fill_with(style.colour)) out_.add({0}, "g");
    typesetter.draw(out_, line, text_padding + spare * style.alignment, y, size);
  }

  Appearance& out_;
  double width_;
  double height_;
};

struct FieldRows {
  std::vector<std::u32string> texts{};
  std::set<std::size_t> selected{};
};

// An option is a text, or a value and the text that stands for it.
FieldRows rows_of_choice(const objects::Object& widget, bool is_combo_box) {
  objects::Object value = inherited_entry(widget, "/V");
  std::set<std::u32string> values;
  for (const auto& one : value.isArray() ? value.getArrayAsVector() : std::vector{value}) {
    values.insert(letters_of(one));
  }
  FieldRows rows;
  objects::Object options = inherited_entry(widget, "/Opt");
  const int first = is_combo_box ? 0 : std::max(whole_or_zero(inherited_entry(widget, "/TI")), 0);
  for (int at = first; options.isArray() && at < options.getArrayNItems(); ++at) {
    objects::Object option = options.getArrayItem(at);
    const bool is_pair = option.isArray() && option.getArrayNItems() == 2;
    const bool chosen = values.contains(letters_of(is_pair ? option.getArrayItem(0) : option));
    if (chosen) rows.selected.insert(rows.texts.size());
    rows.texts.push_back(letters_of(is_pair ? option.getArrayItem(1) : option));
    if (chosen && is_combo_box) return {{rows.texts.back()}};
  }
  return is_combo_box ? FieldRows{{letters_of(value)}} : rows;
}

}  // namespace

void draw_free_text(Appearance& out, const objects::Object& annotation, const objects::Object& form,
                    pdfium::Document* document) {
  const TextStyle style = text_style_of(annotation, form);
  const std::u32string text = letters_of(entry(annotation, "/Contents"));
  if (text.empty() && !entry(annotation, "/RC").isNull()) out.complete = false;
  const pdfium::Rect inner = inner_box(out, annotation);
  const bool filled = out.fill_with(numbers_of(entry(annotation, "/C")));
  out.stroke_with(style.colour);
  const double border = set_border_style(out, annotation);
  draw_callout(out, annotation, border, filled);
  TextBox box(out, inner, whole_or_zero(entry(annotation, "/Rotate")));
  if (filled) box.fill();
  box.draw_border(border);
  box.inset(border);
  Typesetter typesetter(document, style.font, text);
  box.write_paragraphs(typesetter, style, text);
}

void draw_field(Appearance& out, const objects::Object& widget, const objects::Object& form,
                pdfium::Document* document, bool pdfium_has_one) {
  const std::string type = name_of(inherited_entry(widget, "/FT"));
  const auto flags = static_cast<unsigned>(whole_or_zero(inherited_entry(widget, "/Ff")));
  const auto has = [&](unsigned flag) { return (flags & flag) != 0; };
  const objects::Object looks = entry(widget, "/MK");
  FieldRows rows;
  if (type == "/Ch") rows = rows_of_choice(widget, has(combo_flag));
  if (type == "/Btn" && has(push_button_flag)) rows.texts = {letters_of(entry(looks, "/CA"))};
  if (type == "/Tx" && !has(password_flag))
    rows.texts = {letters_of(inherited_entry(widget, "/V"))};
  std::u32string text;
  for (const std::u32string& row : rows.texts) text += row;
  const bool latin = std::ranges::all_of(text, [](char32_t letter) { return letter <= 0xFF; });
  if (text.empty() || (latin && pdfium_has_one)) return;

  TextStyle style = text_style_of(widget, form);
  if (type == "/Btn") style.alignment = 0.5;
  TextBox box(out, out.box, whole_or_zero(entry(looks, "/R")));
  if (out.fill_with(numbers_of(entry(looks, "/BG")))) box.fill();
  const double border = set_border_style(out, widget);
  if (out.stroke_with(numbers_of(entry(looks, "/BC")))) {
    box.draw_border(border, name_of(entry(entry(widget, "/BS"), "/S")) == "/U");
  }
  box.inset(border);
  Typesetter typesetter(document, style.font, text);
  const int cells = whole_or_zero(inherited_entry(widget, "/MaxLen"));
  if (type == "/Ch" && !has(combo_flag)) {
    std::vector<Typesetter::Line> lines;
    lines.reserve(rows.texts.size());
    for (const std::u32string& row : rows.texts) lines.push_back(typesetter.line_of(row));
    box.write_rows(typesetter, style, lines, style.size > 0 ? style.size : largest_automatic_size,
                   rows.selected);
  } else if (type == "/Tx" && has(multiline_flag)) {
    box.write_paragraphs(typesetter, style, text);
  } else if (type == "/Tx" && has(comb_flag) && cells > 0) {
    box.write_cells(typesetter, style, text, cells);
  } else {
    box.write_line(typesetter, style, text);
  }
  if (pdfium_has_one && !out.complete && std::ranges::none_of(text, needs_shaping) &&
      has_codes_for(style.embedded, text)) {
    out = {};
  }
}

double font_size_of(const objects::Object& annotation, const objects::Object& form) {
  return text_style_of(annotation, form).size;
}

std::u32string label_of_stamp(const objects::Object& annotation) {
  constexpr std::string_view standard_names =
      "/Approved/Experimental/NotApproved/AsIs/Expired/NotForPublicRelease/Confidential/Final"
      "/Sold/Departmental/ForComment/TopSecret/Draft/ForPublicRelease/";
  std::string name = name_of(entry(annotation, "/Name"));
  if (name.empty()) name = "/Draft";
  if (standard_names.find(name + '/') == standard_names.npos) return {};
  std::u32string text;
  for (const char letter : name.substr(1)) {
    if (letter < 'a' && !text.empty()) text += U' ';
    text += static_cast<char32_t>(letter < 'a' ? letter : letter - 'a' + 'A');
  }
  return text;
}

void draw_stamp(Appearance& out, const objects::Object& annotation, pdfium::Document* document) {
  const std::u32string text = label_of_stamp(annotation);
  if (text.empty()) {
    out.complete = false;
    return;
  }
  TextStyle style{
      .font = {.bold = true}, .colour = numbers_of(entry(annotation, "/C")), .alignment = 0.5};
  if (style.colour.empty()) style.colour = {0.8, 0, 0};
  const double border = std::min(out.box.top - out.box.bottom, out.box.right - out.box.left) / 20;
  TextBox box(out, out.box, whole_or_zero(entry(annotation, "/Rotate")));
  out.stroke_with(style.colour);
  out.add({border}, "w");
  box.draw_border(border);
  box.inset(2 * border);
  Typesetter typesetter(document, style.font, text);
  box.write_line(typesetter, style, text);
}

}  // namespace spool::worker::appearances
