#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "worker/draw/appearances/appearance.hpp"
#include "worker/draw/appearances/font_set.hpp"
#include "worker/fonts/installed_fonts.hpp"

namespace spool::worker::appearances {

/// Sets Western European text in one of PDF's standard fonts, and any other in the installed fonts
/// that have its letters. They become outlines, which need no resources. Widths are in ems.
class Typesetter {
 public:
  struct Line {
    std::u32string letters{};  ///< From left to right.
    double width = 0;
  };

  /// `text` has the letters for which the font is chosen.
  Typesetter(pdfium::Document* document, const FontStyle& style, std::u32string_view text);
  /// The letters become text in `fonts`. The form's font comes first, if it has them all.
  Typesetter(pdfium::Document* document, const FontStyle& style, std::u32string_view text,
             FontSet& fonts, const std::string& resource, const objects::Object& font);

  /// Breaks the text at its line ends, and wherever a line would be wider than `widest`.
  std::vector<Line> lines_of(std::u32string_view text, double widest);

  /// The text as one line.
  Line line_of(std::u32string_view text);

  /// Draws from (x, y) on the baseline, in the fill colour. It notes letters that come out wrong.
  void draw(Appearance& out, const Line& line, double x, double y, double size);

 private:
  struct Glyph {
    std::string outline{};  // Path operators, for an em of 1.
    double advance = 0;
    bool missing = false;
    FontSet::Code code{};  // In place of the outline. It has no bytes if nothing shows.
  };

  const Glyph& glyph(char32_t letter);
  Glyph standard_glyph(char32_t letter) const;
  Glyph installed_glyph(const InstalledFont& font, char32_t letter) const;
  Glyph coded_glyph(char32_t letter, const FontSet::Code& code) const;
  void draw_as_text(Appearance& out, const Line& line, double x, double y, double size);
  Line arrange(std::u32string_view letters, bool right_to_left);
  std::size_t length_of_first_line(std::u32string_view paragraph, double widest);

  FontStyle style_;
  pdfium::Owned<pdfium::Font> standard_;
  const InstalledFont* installed_ = nullptr;
  FontSet* fonts_ = nullptr;
  std::map<char32_t, Glyph> glyphs_;
};

}  // namespace spool::worker::appearances
