#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "worker/fonts/code_map.hpp"
#include "worker/objects/parser.hpp"

namespace spool::worker::objects {

/// What a font's dictionary says about its codes. PDFium reads less of it: it ignores the glyph
/// names of a Type 3 font, knows no names of ligatures or of TeX, and drops a /ToUnicode map for a
/// small fault.
class FontEncoding {
 public:
  /// `font` may be null. Each map is read once, and then taken from `known`.
  FontEncoding(const Object& font, CodeMaps& known);

  /// Empty if the font does not tell.
  std::u32string characters_of(std::uint32_t code) const;
  bool has_unicode_map() const noexcept { return to_unicode_ != nullptr; }
  /// Whether its codes number glyphs, and are longer than a byte as a rule.
  bool is_composite() const noexcept { return composite_; }
  bool is_plain_win_ansi() const noexcept { return win_ansi_; }

 private:
  std::shared_ptr<const CodeMap> to_unicode_;
  std::shared_ptr<const CodeMap> by_name_;
  std::shared_ptr<const CodeMap> built_in_;
  bool composite_ = false;
  bool win_ansi_ = false;
};

/// Reads a /ToUnicode CMap, whatever counts it states. The characters are UTF-16 units.
CodeMap parse_unicode_map(std::string_view cmap);

/// Whether it is a TrueType font that has only WinAnsiEncoding. If such a font is flagged as
/// symbolic and its program was made for the Macintosh, PDFium takes its codes for MacRoman.
bool is_plain_win_ansi(const Object& font);

/// The name that PDFium gives for the font, without the slash.
std::string base_font_name(const Object& font);

}  // namespace spool::worker::objects
