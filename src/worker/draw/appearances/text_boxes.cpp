#include "worker/draw/appearances/text_boxes.hpp"
#include "worker/fonts/font_families.hpp"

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
#include "worker/file/tokens.hpp"
#include "worker/layout/unicode.hpp"
#include "worker/objects/font_encoding.hpp"

namespace spool::worker::appearances {
namespace {

using objects::entry;
using objects::inherited_entry;

// In ems, and about those of Helvetica.
constexpr double line_pitch = 1.15;
constexpr double ascent = 0.9;
constexpr double lowest_line = 0.8;  // A lower box cuts the tops off capitals.
// In points.
constexpr double text_padding = 1;
constexpr int largest_automatic_size = 12;  // For several lines.
constexpr int smallest_automatic_size = 4;

// Bits of a field's /Ff.
constexpr unsigned multiline_flag = 1U << 12U;
constexpr unsigned password_flag = 1U << 13U;
constexpr unsigned radio_flag = 1U << 15U;
constexpr unsigned push_button_flag = 1U << 16U;
constexpr unsigned combo_flag = 1U << 17U;
constexpr unsigned comb_flag = 1U << 24U;

struct TextStyle {
  FontStyle font{};
  std::string resource{};  // The name of the form's font.
  objects::Object own = objects::Object::newNull();
  objects::Object embedded = objects::Object::newNull();  // The font, if the file has all of it.
  double size = 0;                                        // In points. 0 is whatever fits.
  std::vector<double> colour{0};
  double alignment = 0;  // The share of the spare width that goes on the left.
  bool shrinks = false;  // Whether `size` is only the most.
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
  style.font = {
      .bold = is({"bold"}, "hebo tibo cobo"),
      .italic = is({"italic", "oblique"}, "heit tiit coit"),
      .serif = is({"times", "georgia", "cambria", "mincho", "song", "simsun", "mingliu", "batang"},
                  "tiro tibo tiit"),
      .fixed_pitch = is({"cour", "mono", "consol"}, "cobo coit"),
      .family = family_key(base.empty() ? resource : base)};
  style.resource = resource;
  style.own = font;
  objects::Object descendants = entry(font, "/DescendantFonts");
  if (descendants.isArray() && descendants.getArrayNItems() > 0) font = descendants.getArrayItem(0);
  const bool is_subset = base.find('+') != base.npos;
  if (!is_subset && has_program(font)) style.embedded = style.own;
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
      font = unescaped_name(word);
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

double size_of_rows(const TextStyle& style) {
  return style.size > 0 ? style.size : largest_automatic_size;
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

  // The light and the shade inside a border of this width.
  void draw_bevel(double width, double top_left, double bottom_right) {
    for (const bool is_top : {true, false}) {
      const auto corner = [&](double depth, bool right, bool top, const char* name) {
        out_.add({right ? width_ - depth : depth, top ? height_ - depth : depth}, name);
      };
      out_.add({is_top ? top_left : bottom_right}, "g");
      corner(width, false, false, "m");
      corner(width, !is_top, is_top, "l");
      corner(width, true, true, "l");
      corner(2 * width, true, true, "l");
      corner(2 * width, !is_top, is_top, "l");
      corner(2 * width, false, false, "l f");
    }
  }

  void divide(int cells) {
    for (int cell = 1; cell < cells && cells < width_; ++cell) {
      out_.add({width_ * cell / cells, 0}, "m");
      out_.add({width_ * cell / cells, height_}, "l S");
    }
  }

  // What follows is drawn in the largest square, from -1 to 1 each way.
  double centre() {
    const double radius = std::min(width_, height_) / 2;
    out_.add({radius, 0, 0, radius, width_ / 2, height_ / 2}, "cm");
    return radius;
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
    if (line.width * size > width_ - text_padding) out_.overflows = true;
    if (line.width * style.size > width_ - text_padding) out_.shrunk = true;
    write(typesetter, style, line, middle_baseline(size), size);
  }

  void write_cells(Typesetter& typesetter, const TextStyle& style, std::u32string_view text,
                   int cells) {
    const double cell = width_ / cells;
    const std::u32string letters = typesetter.line_of(text).letters;
    double widest = style.size > 0 ? 0 : 1;
    for (const char32_t c : letters) widest = std::max(widest, typesetter.line_of({&c, 1}).width);
    const double size = size_for_one_line(style, cell / widest);
    if (std::ssize(letters) > cells) out_.overflows = true;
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
    double size = size_of_rows(style);
    std::vector<Typesetter::Line> lines = typesetter.lines_of(text, room() / size);
    const auto is_too_tall = [&] {
      return static_cast<double>(lines.size()) * size * line_pitch > height_;
    };
    while ((style.size == 0 || style.shrinks) && size > smallest_automatic_size && is_too_tall()) {
      // A size that is absurd would take as many steps.
      size = std::max<double>(std::min(size - 1, size * 0.95), smallest_automatic_size);
      lines = typesetter.lines_of(text, room() / size);
    }
    if (lines.size() > 1 ? is_too_tall() : size * ascent > height_) out_.overflows = true;
    if (lines.size() > 1 && size < style.size) out_.shrunk = true;
    write_rows(typesetter, style, lines, size, {}, 0);
  }

  // From the row `top` on. If the style shrinks, it is scrolled and shrunk to show what is
  // selected.
  void write_list(Typesetter& typesetter, const TextStyle& style,
                  const std::vector<Typesetter::Line>& lines, double size,
                  const std::set<std::size_t>& selected, std::size_t top) {
    if (style.shrinks && !selected.empty()) {
      const std::size_t first = *selected.begin();
      const std::size_t span = *selected.rbegin() + 1 - first;
      double fitting = height_ / (static_cast<double>(span) * line_pitch);
      for (const std::size_t row : selected)
        fitting = std::fmin(fitting, room() / lines[row].width);
      if (fitting < std::min<double>(size, smallest_automatic_size)) {
        out_.overflows = true;
        top = first;
      } else {
        size = std::min(size, fitting);
        const auto rows = static_cast<std::size_t>(std::min(height_ / (size * line_pitch), 1e6));
        top = std::clamp(top, first - std::min(first, std::max(rows, span) - span), first);
      }
    }
    write_rows(typesetter, style, lines, size, selected, top);
  }

 private:
  void write_rows(Typesetter& typesetter, const TextStyle& style,
                  const std::vector<Typesetter::Line>& lines, double size,
                  const std::set<std::size_t>& selected, std::size_t first) {
    constexpr std::array selection_colour{0.6, 0.75, 0.85};
    double top = height_;
    for (std::size_t row = first; row < lines.size() && top > 0; ++row, top -= size * line_pitch) {
      if (selected.contains(row)) {
        out_.fill_with(selection_colour);
        out_.add({0, top, width_, -size * line_pitch}, "re f");
      }
      write(typesetter, style, lines[row], top - size * ascent, size);
    }
  }

  double room() const { return width_ - 2 * text_padding; }
  double middle_baseline(double size) const {
    return (height_ + size * line_pitch) / 2 - size * ascent;
  }
  double size_for_one_line(const TextStyle& style, double fitting_across) {
    if (style.size > 0 && !style.shrinks) return style.size;
    const double most = height_ / (style.size > 0 ? lowest_line : line_pitch);
    double size = std::fmax(std::fmin(most, fitting_across), smallest_automatic_size);
    if (style.size > 0) size = std::min(size, style.size);
    if (size > height_ / lowest_line) out_.overflows = true;
    return size;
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

// An option is a text, or a value and the text that stands for it.
FieldRows rows_of_choice(const objects::Object& widget, bool is_combo_box) {
  objects::Object value = inherited_entry(widget, "/V");
  std::set<std::u32string> values;
  for (const auto& one : value.isArray() ? value.getArrayAsVector() : std::vector{value}) {
    values.insert(letters_of(one));
  }
  FieldRows rows;
  objects::Object options = inherited_entry(widget, "/Opt");
  for (int at = 0; options.isArray() && at < options.getArrayNItems(); ++at) {
    objects::Object option = options.getArrayItem(at);
    const bool is_pair = option.isArray() && option.getArrayNItems() == 2;
    const bool chosen = values.contains(letters_of(is_pair ? option.getArrayItem(0) : option));
    if (chosen) rows.selected.insert(rows.texts.size());
    rows.texts.push_back(letters_of(is_pair ? option.getArrayItem(1) : option));
    if (chosen && is_combo_box) return {{rows.texts.back()}};
  }
  return is_combo_box ? FieldRows{{letters_of(value)}} : rows;
}

unsigned flags_of_field(const objects::Object& widget) {
  return static_cast<unsigned>(whole_or_zero(inherited_entry(widget, "/Ff")));
}

FieldRows stored_rows(const objects::Object& widget) {
  const std::string type = name_of(inherited_entry(widget, "/FT"));
  const unsigned flags = flags_of_field(widget);
  if (type == "/Ch") return rows_of_choice(widget, (flags & combo_flag) != 0);
  if (type == "/Tx") return {{letters_of(inherited_entry(widget, "/V"))}};
  if (type != "/Btn" || (flags & push_button_flag) == 0) return {};
  return {{letters_of(entry(entry(widget, "/MK"), "/CA"))}};
}

// What a text field, a choice or a push button shows.
struct FieldText {
  FieldText(const objects::Object& widget, const objects::Object& form, FieldRows its_rows)
      : type(name_of(inherited_entry(widget, "/FT"))),
        flags(flags_of_field(widget)),
        style(text_style_of(widget, form)),
        rows(std::move(its_rows)),
        top(static_cast<std::size_t>(std::max(whole_or_zero(inherited_entry(widget, "/TI")), 0))) {
    if (type == "/Btn") style.alignment = 0.5;
    if (type == "/Tx" && has(comb_flag) && !has(multiline_flag)) {
      cells = whole_or_zero(inherited_entry(widget, "/MaxLen"));
    }
    for (const std::u32string& row : rows.texts) text += row;
  }

  bool has(unsigned flag) const { return (flags & flag) != 0; }

  void write(TextBox& box, Typesetter& typesetter) const {
    if (type == "/Ch" && !has(combo_flag)) {
      std::vector<Typesetter::Line> lines;
      lines.reserve(rows.texts.size());
      for (const std::u32string& row : rows.texts) lines.push_back(typesetter.line_of(row));
      box.write_list(typesetter, style, lines, size_of_rows(style), rows.selected, top);
    } else if (type == "/Tx" && has(multiline_flag)) {
      box.write_paragraphs(typesetter, style, text);
    } else if (cells > 0) {
      box.write_cells(typesetter, style, text, cells);
    } else {
      box.write_line(typesetter, style, text);
    }
  }

  std::string type;
  unsigned flags;
  TextStyle style;
  FieldRows rows;
  std::size_t top;      // The first row that a list box shows.
  std::u32string text;  // Of all rows.
  int cells = 0;
};

// A field's background and border. Returns its box, and how much of each side the border takes.
std::pair<TextBox, double> draw_frame(Appearance& out, const objects::Object& widget, int cells) {
  const objects::Object looks = entry(widget, "/MK");
  TextBox box(out, out.box, whole_or_zero(entry(looks, "/R")));
  if (out.fill_with(numbers_of(entry(looks, "/BG")))) box.fill();
  const double border = set_border_style(out, widget);
  const std::string style = name_of(entry(entry(widget, "/BS"), "/S"));
  if (!out.stroke_with(numbers_of(entry(looks, "/BC"))) || border == 0) return {box, border};
  box.draw_border(border, style == "/U");
  if (style != "/B" && style != "/I") {
    if (style != "/U") box.divide(cells);
    return {box, border};
  }
  box.draw_bevel(border, style == "/B" ? 1 : 0.5, style == "/B" ? 0.5 : 0.75);
  return {box, 2 * border};
}

void draw_circle(Appearance& out, double radius, std::string_view paint) {
  const double handle = 0.5523 * radius;  // With it, a cubic curve is nearest to a quarter circle.
  out.add({radius, 0}, "m");
  out.add({radius, handle, handle, radius, 0, radius}, "c");
  out.add({-handle, radius, -radius, handle, -radius, 0}, "c");
  out.add({-radius, -handle, -handle, -radius, 0, -radius}, "c");
  out.add({handle, -radius, radius, -handle, radius, 0}, "c");
  out.add({}, paint);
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
  const FieldText field(widget, form, stored_rows(widget));
  const std::u32string& text = field.text;
  const bool latin = std::ranges::all_of(text, [](char32_t letter) { return letter <= 0xFF; });
  if (text.empty() || field.has(password_flag) || (latin && pdfium_has_one)) return;
  auto [box, border] = draw_frame(out, widget, field.cells);
  box.inset(border);
  Typesetter typesetter(document, field.style.font, text);
  field.write(box, typesetter);
  if (pdfium_has_one && !out.complete && std::ranges::none_of(text, needs_shaping) &&
      has_codes_for(field.style.embedded, text)) {
    out = {};
  }
}

void set_field(Appearance& out, const objects::Object& widget, const objects::Object& form,
               FieldRows rows, pdfium::Document* document, FontSet& fonts) {
  FieldText field(widget, form, std::move(rows));
  TextStyle& style = field.style;
  style.shrinks = true;
  auto [box, border] = draw_frame(out, widget, field.cells);
  out.content += "/Tx BMC\n";
  if (!field.text.empty()) {
    out.content += "q\n";
    box.inset(border);
    Typesetter typesetter(document, style.font, field.text, fonts, style.resource, style.own);
    // Letters in cells lie so far apart that each would be copied as a word.
    const bool in_cells = field.cells > 0 && !starts_right_to_left(field.text);
    if (in_cells) {
      const std::string whole =
          objects::Object::newUnicodeString(layout::to_utf8(field.text)).unparse();
      out.content += "/Span<</ActualText" + whole + ">>BDC\n";
    }
    field.write(box, typesetter);
    out.content += in_cells ? "EMC Q\n" : "Q\n";
  }
  out.content += "EMC\n";
}

void draw_button(Appearance& out, const objects::Object& widget, const objects::Object& form,
                 bool ticked) {
  const objects::Object looks = entry(widget, "/MK");
  const bool is_radio = (flags_of_field(widget) & radio_flag) != 0;
  // The caption is a letter of ZapfDingbats, which not every viewer has.
  const std::u32string caption = letters_of(entry(looks, "/CA"));
  const char32_t mark = !caption.empty() ? caption.front() : is_radio ? U'l' : U'4';
  if (is_radio && mark == U'l') {
    const double radius = TextBox(out, out.box, 0).centre();
    const double border = set_border_style(out, widget) / radius;
    out.add({border}, "w");
    if (out.fill_with(numbers_of(entry(looks, "/BG")))) draw_circle(out, 1, "f");
    if (out.stroke_with(numbers_of(entry(looks, "/BC"))) && border > 0) {
      draw_circle(out, 1 - border / 2, "s");
    }
  } else {
    draw_frame(out, widget, 0).first.centre();
  }
  if (!ticked) return;
  const std::vector<double> colour = text_style_of(widget, form).colour;
  if (!out.fill_with(colour) || !out.stroke_with(colour)) out.content += "0 g 0 G\n";
  out.content += "[] 0 d .22 w\n";
  if (mark == U'l') return draw_circle(out, 0.5, "f");
  out.content += mark == U'8'   ? "-.55 -.55 m .55 .55 l -.55 .55 m .55 -.55 l S\n"
                 : mark == U'n' ? "-.5 -.5 1 1 re f\n"
                 : mark == U'u' ? "0 -.65 m .65 0 l 0 .65 l -.65 0 l f\n"
                 : mark == U'H' ? "0 .7 m .41 -.57 l -.67 .22 l .67 .22 l -.41 -.57 l f\n"
                                : "-.6 0 m -.2 -.5 l .6 .55 l S\n";
}

int rows_in_list(const objects::Object& widget, const objects::Object& form, double height) {
  Appearance unused;
  const double room = height - 2 * draw_frame(unused, widget, 0).second;
  const double pitch = size_of_rows(text_style_of(widget, form)) * line_pitch;
  return static_cast<int>(std::clamp(room / pitch, 1.0, 1e6));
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
  TextStyle style;
  style.font.bold = true;
  style.alignment = 0.5;
  style.colour = numbers_of(entry(annotation, "/C"));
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
