#include "worker/draw/appearances/typesetter.hpp"

#include <algorithm>
#include <utility>

#include "worker/draw/appearances/display_order.hpp"
#include "worker/layout/unicode.hpp"
#include "worker/pdfium/stand_ins.hpp"

namespace spool::worker::appearances {
namespace {

// In bytes. Some 10,000 letters, which is more than a page holds.
constexpr std::size_t longest_content = std::size_t{8} << 20U;

bool is_blank(char32_t c) { return c == U'\t' || layout::kind_of(c) == layout::Kind::space; }

// Controls, the soft hyphen, joiners, marks of direction and selectors of variants.
bool takes_no_room(char32_t c) {
  return layout::kind_of(c) == layout::Kind::control || c == 0xAD || c == 0xFEFF ||
         (c >= 0x200B && c <= 0x200F) || (c >= 0x202A && c <= 0x202E) ||
         (c >= 0xFE00 && c <= 0xFE0F);
}

std::string standard_font_name(const FontStyle& style) {
  const bool times = style.serif && !style.fixed_pitch;
  const std::string family = times ? "Times" : style.fixed_pitch ? "Courier" : "Helvetica";
  if (!style.bold && !style.italic) return times ? "Times-Roman" : family;
  return family + (style.bold ? "-Bold" : "-") +
         (!style.italic ? ""
          : times       ? "Italic"
                        : "Oblique");
}

bool may_break_between(char32_t before, char32_t after) {
  constexpr std::u32string_view never_first = U"、。，．）」』！？";
  const auto is_wide = [](char32_t c) { return layout::kind_of(c) == layout::Kind::wide; };
  return (is_blank(before) || before == U'-' || is_wide(before) || is_wide(after)) &&
         never_first.find(after) == never_first.npos;
}

Letters visible_letters(std::u32string_view text) {
  Letters letters;
  for (const char32_t c : joined(text)) {
    if (!is_blank(c) && !takes_no_room(c)) letters.insert(c);
  }
  return letters;
}

}  // namespace

Typesetter::Typesetter(pdfium::Document* document, const FontStyle& style, std::u32string_view text)
    : style_(style),
      standard_(pdfium::FPDFText_LoadStandardFont(document, standard_font_name(style).c_str())) {
  const Letters letters = visible_letters(text);
  if (!std::ranges::all_of(letters, is_in_standard_fonts)) {
    installed_ = installed_font_for(letters, style);
  }
}

Typesetter::Typesetter(pdfium::Document* document, const FontStyle& style, std::u32string_view text,
                       FontSet& fonts, const std::string& resource, const objects::Object& font)
    : Typesetter(document, style, text) {
  fonts_ = &fonts;
  const auto& codes = fonts.in_own_font(resource, font);
  Letters letters = visible_letters(text);
  if (!std::ranges::all_of(letters, [&](char32_t c) { return codes.contains(c); })) return;
  if (codes.contains(U' ')) letters.insert(U' ');
  for (const char32_t letter : letters) glyphs_[letter] = coded_glyph(letter, codes.at(letter));
}

Typesetter::Glyph Typesetter::coded_glyph(char32_t letter, const FontSet::Code& code) const {
  float advance = 0;
  if (!code.advance) pdfium::FPDFFont_GetGlyphWidth(standard_.get(), letter, 1, &advance);
  return {.advance = code.advance.value_or(advance), .code = code};
}

Typesetter::Glyph Typesetter::standard_glyph(char32_t letter) const {
  if (fonts_ != nullptr) {
    return coded_glyph(letter, fonts_->in_standard_font(standard_font_name(style_), letter));
  }
  float advance = 0;
  pdfium::FPDFFont_GetGlyphWidth(standard_.get(), letter, 1, &advance);
  pdfium::GlyphPath* path = pdfium::FPDFFont_GetGlyphPath(standard_.get(), letter, 1);
  Appearance outline;
  int points_of_curve = 0;
  for (int at = 0; at < pdfium::FPDFGlyphPath_CountGlyphSegments(path); ++at) {
    const pdfium::PathSegment* segment = pdfium::FPDFGlyphPath_GetGlyphPathSegment(path, at);
    pdfium::Point point;
    pdfium::FPDFPathSegment_GetPoint(segment, &point.x, &point.y);
    const int type = pdfium::FPDFPathSegment_GetType(segment);
    const char* name = type == pdfium::segment_line ? "l" : "m";
    if (type == pdfium::segment_curve) name = ++points_of_curve % 3 == 0 ? "c" : "";
    outline.add({point.x, point.y}, name);
  }
  return {std::move(outline.content), advance};
}

Typesetter::Glyph Typesetter::installed_glyph(const InstalledFont& font, char32_t letter) const {
  if (fonts_ != nullptr) return coded_glyph(letter, fonts_->in_installed_font(font, letter));
  const GlyphOutline shape = font.outline_of(letter);
  Appearance outline;
  for (const GlyphOutline::Segment& segment : shape.segments) {
    outline.add(segment.coordinates, segment.starts                    ? "m"
                                     : segment.coordinates.size() == 2 ? "l"
                                                                       : "c");
  }
  return {std::move(outline.content), shape.advance};
}

const Typesetter::Glyph& Typesetter::glyph(char32_t letter) {
  const auto [known, is_new] = glyphs_.try_emplace(letter);
  Glyph& found = known->second;
  if (!is_new) return found;
  const InstalledFont* font = installed_;
  const bool is_installed = font != nullptr && font->count_missing({letter}) == 0;
  if (is_blank(letter)) {
    if (fonts_ != nullptr && is_installed && letter != U'\t') {
      return found = installed_glyph(*font, letter);
    }
    if (letter == U'\u3000') return found = {.advance = 1};
    return found = letter == U' ' ? standard_glyph(letter) : glyph(U' ');
  }
  if (takes_no_room(letter)) return found;
  if (!is_installed) {
    if (is_in_standard_fonts(letter)) return found = standard_glyph(letter);
    font = installed_font_for({letter}, style_);
  }
  if (font == nullptr) return found = {.advance = 0.5, .missing = true};
  return found = installed_glyph(*font, letter);
}

Typesetter::Line Typesetter::arrange(std::u32string_view letters, bool right_to_left) {
  Line line{in_display_order(letters, right_to_left)};
  for (const char32_t c : line.letters) line.width += glyph(c).advance;
  return line;
}

Typesetter::Line Typesetter::line_of(std::u32string_view text) {
  std::u32string letters = joined(text);
  std::ranges::replace_if(
      letters, [](char32_t c) { return c == U'\r' || c == U'\n'; }, U' ');
  return arrange(letters, starts_right_to_left(letters));
}

std::size_t Typesetter::length_of_first_line(std::u32string_view paragraph, double widest) {
  double width = 0;
  std::size_t last_break = 0;
  for (std::size_t at = 0; at < paragraph.size(); ++at) {
    const double advance = glyph(paragraph[at]).advance;
    width += advance;
    if (at == 0 || advance == 0 || is_blank(paragraph[at])) continue;
    if (may_break_between(paragraph[at - 1], paragraph[at])) last_break = at;
    if (width > widest) return last_break != 0 ? last_break : at;
  }
  return paragraph.size();
}

std::vector<Typesetter::Line> Typesetter::lines_of(std::u32string_view text, double widest) {
  const std::u32string all = joined(text);
  std::vector<Line> lines;
  for (std::u32string_view rest = all; !rest.empty();) {
    std::u32string_view paragraph = rest.substr(0, rest.find_first_of(U"\r\n\u2028\u2029"));
    rest.remove_prefix(paragraph.size());
    if (!rest.empty()) rest.remove_prefix(rest.starts_with(U"\r\n") ? 2 : 1);
    const bool right_to_left = starts_right_to_left(paragraph);
    do {
      std::u32string_view letters = paragraph.substr(0, length_of_first_line(paragraph, widest));
      paragraph.remove_prefix(letters.size());
      while (!letters.empty() && is_blank(letters.back())) letters.remove_suffix(1);
      lines.push_back(arrange(letters, right_to_left));
    } while (!paragraph.empty());
  }
  return lines;
}

void Typesetter::draw_as_text(Appearance& out, const Line& line, double x, double y, double size) {
  const std::u32string& letters = line.letters;
  for (std::size_t at = 0; at < letters.size();) {
    const FontSet::Code& first = glyph(letters[at]).code;
    const double start = x;
    std::string run;
    for (bool goes_on = true; goes_on;) {
      const Glyph& shape = glyph(letters[at++]);
      run += shape.code.bytes;
      x += size * shape.advance;
      goes_on = at < letters.size() && !run.empty() && !glyph(letters[at]).code.bytes.empty() &&
                glyph(letters[at]).code.font == first.font;
    }
    if (run.empty()) continue;
    out.fonts.insert(first.font);
    out.content +=
        "BT " + objects::Object::newName(fonts_->fonts()[first.font].resource).unparse() + " ";
    out.add({size}, "Tf");
    out.add({start, y}, "Td");
    out.content += objects::Object::newString(run).unparse() + " Tj ET\n";
  }
}

void Typesetter::draw(Appearance& out, const Line& line, double x, double y, double size) {
  if (fonts_ != nullptr) draw_as_text(out, line, x, y, size);
  for (const char32_t letter : line.letters) {
    const Glyph& shape = glyph(letter);
    const bool has_room = out.content.size() < longest_content;
    if (shape.missing || needs_shaping(letter)) out.wrong_letter = letter;
    if (out.wrong_letter != 0 || !has_room) out.complete = false;
    if (!shape.outline.empty() && has_room) {
      out.content += "q ";
      out.add({size, 0, 0, size, x, y}, "cm");
      out.content.append(shape.outline).append("f Q\n");
    }
    x += size * shape.advance;
  }
}

}  // namespace spool::worker::appearances
