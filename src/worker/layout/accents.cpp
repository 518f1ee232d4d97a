#include "worker/layout/accents.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

namespace spool::worker::layout {
namespace {

// In glyphs, before and after the accent. Some files draw a word's accents after all its letters.
constexpr std::size_t accent_reach = 24;
constexpr std::size_t slash_reach = 2;
constexpr std::size_t late_slash_reach = 96;  // For one that is drawn after the rest of its line.
// In ems, from the middle of an accent to the nearer side of its letter.
constexpr float stray_mark = 0.6F;           // A combining mark always belongs to some letter.
constexpr float spacing_accent = -0.05F;     // One that may also stand alone must lie within it.
constexpr float highest_accent = 0.7F;       // In ems off the baseline, as over a capital.
constexpr std::size_t longest_cluster = 16;  // In characters. It bounds the time.

// The nearest glyph that `takes` the accent at `at`, among those drawn about then.
Glyph* glyph_under(std::span<Glyph> glyphs, std::size_t at, std::size_t reach, auto takes) {
  const Glyph& accent = glyphs[at];
  float least = accent.kind == Kind::mark ? stray_mark : spacing_accent;
  Glyph* best = nullptr;
  for (std::size_t i = at - std::min(at, reach); i < std::min(at + reach, glyphs.size()); ++i) {
    Glyph& base = glyphs[i];
    if (i == at || base.text.empty() || !run_alike(base, accent) ||
        std::abs(base.offset_of(accent.origin).y) > highest_accent * base.size) {
      continue;
    }
    const float along = base.offset_of(accent.ink.centre()).x;
    const float outside = std::max(-along, along - base.advance) / base.size;
    if (outside < least && takes(base)) {
      least = outside;
      best = &base;
    }
  }
  return best;
}

Glyph* negated_by(std::span<Glyph> glyphs, std::size_t at) {
  const bool is_late = at > 0 && glyphs[at - 1].offset_of(glyphs[at].origin).x < 0;
  Glyph* relation =
      glyph_under(glyphs, at, is_late ? late_slash_reach : slash_reach, [](const Glyph& base) {
        return base.kind == Kind::other && composed(base.text + negation_slash).size() == 1;
      });
  if (relation != nullptr || glyphs[at].kind != Kind::mark) return relation;
  return glyph_under(glyphs, at, accent_reach, [](const Glyph& base) {
    return base.kind != Kind::space && base.kind != Kind::mark;
  });
}

// The marks of Asian scripts are drawn in the order in which they are typed, often beside their
// letter. Those of European and right-to-left scripts and of formulas come before or after it.
bool follows_its_letter(char32_t mark) {
  constexpr char32_t devanagari = 0x900;
  constexpr char32_t marks_for_symbols = 0x20D0;
  constexpr char32_t letterlike_symbols = 0x2100;
  return mark >= devanagari && (mark < marks_for_symbols || mark >= letterlike_symbols);
}

bool is_next_to(const Glyph& letter, const Glyph& mark) {
  const Point offset = letter.offset_of(mark.origin);
  return letter.kind != Kind::space && std::abs(offset.y) < letter.size &&
         offset.x > -2 * letter.size &&
         offset.x < std::max(letter.advance, letter.size) + letter.size;
}

}  // namespace

void merge_accents(std::vector<Glyph>& glyphs) {
  Glyph* previous = nullptr;
  bool merged = false;
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    Glyph& accent = glyphs[at];
    const bool combines = accent.kind == Kind::mark;
    char32_t mark = combines ? accent.text[0] : 0;
    if (accent.kind == Kind::other || accent.kind == Kind::caseless) {
      mark = combining_form(accent.text[0]);
    }
    Glyph* letter = nullptr;
    if (mark == negation_slash) {
      letter = negated_by(glyphs, at);
    } else if (follows_its_letter(mark) && combines && previous != nullptr &&
               is_next_to(*previous, accent)) {
      letter = previous;
      letter->advance = std::max(letter->advance, letter->offset_of(accent.end()).x);
    } else if (mark != 0) {
      letter = glyph_under(glyphs, at, accent_reach,
                           [](const Glyph& base) { return is_letter(base.kind); });
    }
    if (letter == nullptr || letter->text.size() > longest_cluster) {
      previous = &accent;
      continue;
    }
    // TeX puts its accents on a dotless i or j.
    if (letter->text == U"\u0131") letter->text = U"i";
    if (letter->text == U"\u0237") letter->text = U"j";
    accent.text[0] = mark;
    letter->text = composed(letter->text + accent.text);
    letter->ink = united(letter->ink, accent.ink);
    accent.text.clear();
    merged = true;
  }
  if (merged) erase_cleared(glyphs);
}

}  // namespace spool::worker::layout
