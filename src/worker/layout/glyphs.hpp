#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "worker/layout/geometry.hpp"
#include "worker/layout/unicode.hpp"

namespace spool::worker::layout {

struct Font {
  std::string name{};  ///< UTF-8, without the tag of a subset.
  bool bold = false;
  bool italic = false;
  bool monospaced = false;
};
inline const Font unknown_font{};

/// One shape that a page draws. All its numbers are finite.
struct Glyph {
  std::u32string text{};  ///< Not empty. Several characters for a ligature, in logical order.
  Point origin{};         ///< On the baseline.
  Point direction{1, 0};  ///< Of the baseline, with length 1.
  float advance = 0;      ///< Its width along the baseline.
  float size = 0;         ///< The font's em, above 0.
  Box ink{};
  std::uint32_t annotation = 0;  ///< 0 in the page's content; else one number for each annotation.
  bool mirrored = false;
  const Font* font = &unknown_font;  ///< Never null, and outlives the layout.
  std::uint32_t colour = 0;          ///< 0xRRGGBB.
  std::uint32_t tag = 0;             ///< Its element in the page's structure tree, or 0.

  Kind kind = Kind::other;   ///< Set by prepare_glyphs().
  bool space_after = false;  ///< Likewise, for each space that is a glyph.

  Point end() const { return origin + direction * advance; }
  /// How far `p` lies past the origin, along the baseline and below it.
  Point offset_of(Point p) const {
    return {dot(p - origin, direction), dot(p - origin, downwards(direction))};
  }
  /// Holds the ink, and the glyph's share of its line.
  Box box() const;
};

/// Whether two baselines point nearly the same way. Text on a curve does, from glyph to glyph.
inline bool run_alike(const Glyph& a, const Glyph& b) {
  constexpr float sharpest_bend = 0.9F;  // The cosine of 26 degrees.
  return dot(a.direction, b.direction) > sharpest_bend;
}

/// In ems. Kerning stays below this gap, and the tightest space of a justified line above it.
inline constexpr float word_gap = 0.125F;

/// Takes glyphs in the order in which they are drawn. Merges accents and vowel signs into their
/// letters, sorts right-to-left lines from left to right, turns spaces into `space_after`, and
/// gives vertical writing a baseline that points down. A soft hyphen stays only at a line's end.
void prepare_glyphs(std::vector<Glyph>& glyphs);

/// Erases the glyphs whose text has been cleared.
void erase_cleared(std::vector<Glyph>& glyphs);

}  // namespace spool::worker::layout
