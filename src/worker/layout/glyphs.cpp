#include "worker/layout/glyphs.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "worker/layout/accents.hpp"
#include "worker/layout/syllables.hpp"
#include "worker/layout/vertical.hpp"

namespace spool::worker::layout {
namespace {

// In ems. Fonts state their own, but too often wrongly.
constexpr float ascent = 0.8F;
constexpr float descent = 0.2F;

bool are_on_one_line(const Glyph& a, const Glyph& b) {
  constexpr float half_a_line = 0.5F;  // In ems. Raised and lowered glyphs stay within it.
  return a.annotation == b.annotation && run_alike(a, b) &&
         std::abs(a.offset_of(b.origin).y) <= half_a_line * std::max(a.size, b.size);
}

// Some programs pad a ligature with a space, and then step back over it.
bool is_stepped_over(const Glyph& before, const Glyph& space, const Glyph& after) {
  // In ems.
  constexpr float rounding = 0.01F;  // Positions that are meant to be equal differ by less.
  constexpr float kerning = 0.05F;  // So do two letters of a word. OCR's words may touch by chance.
  const bool in_word = is_letter(before.kind) && is_letter(after.kind) &&
                       (after.kind != Kind::upper || before.kind == Kind::upper);
  const float near = (in_word ? kerning : rounding) * space.size;
  const auto abuts = [&](Point at) {
    const Point offset = space.offset_of(at);
    return std::abs(offset.x) < near && std::abs(offset.y) < rounding * space.size;
  };
  return abuts(after.origin) && abuts(before.end()) && space.advance > word_gap * space.size &&
         before.kind != Kind::space && after.kind != Kind::space && are_on_one_line(before, after);
}

void clear_spaces_without_gap(std::vector<Glyph>& glyphs) {
  for (std::size_t at = 1; at + 1 < glyphs.size(); ++at) {
    if (glyphs[at].kind == Kind::space &&
        is_stepped_over(glyphs[at - 1], glyphs[at], glyphs[at + 1])) {
      glyphs[at].text.clear();
    }
  }
}

// A soft hyphen that does not show means something only where it breaks a word.
void clear_idle_soft_hyphens(std::vector<Glyph>& glyphs) {
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    std::u32string& text = glyphs[at].text;
    if (text.find(soft_hyphen) == text.npos) continue;
    std::size_t next = at + 1;
    if (next < glyphs.size() && glyphs[next].kind == Kind::space) ++next;
    const bool breaks_word = text.back() == soft_hyphen && next < glyphs.size() &&
                             !are_on_one_line(glyphs[at], glyphs[next]) &&
                             is_alphanumeric(glyphs[text.size() > 1 || at == 0 ? at : at - 1].kind);
    std::erase(text, soft_hyphen);
    if (breaks_word) {
      text += soft_hyphen;
    } else if (text.empty() && at > 0 && are_on_one_line(glyphs[at - 1], glyphs[at])) {
      Glyph& before = glyphs[at - 1];  // The room that it takes is no space.
      if (before.offset_of(glyphs[at].origin).x < before.advance + word_gap * before.size) {
        before.advance += glyphs[at].advance;
      }
    }
  }
}

// Files draw such lines from either end, or word by word, so only the positions tell.
void sort_right_to_left_lines(std::vector<Glyph>& glyphs) {
  for (auto first = glyphs.begin(); first != glyphs.end();) {
    auto last = std::adjacent_find(
        first, glyphs.end(), [](const Glyph& a, const Glyph& b) { return !are_on_one_line(a, b); });
    if (last != glyphs.end()) ++last;
    if (std::any_of(first, last, [](const Glyph& g) { return g.kind == Kind::right_to_left; })) {
      const Point direction = first->direction;
      std::stable_sort(first, last, [&](const Glyph& a, const Glyph& b) {
        return dot(a.origin + a.end(), direction) < dot(b.origin + b.end(), direction);
      });
    }
    first = last;
  }
}

void remove_spaces(std::vector<Glyph>& glyphs, bool right_to_left) {
  constexpr float highest_script = 0.6F;  // In ems. A space may follow a raised glyph.
  constexpr float same_start = 0.03F;     // In ems.
  Glyph* previous = nullptr;
  for (Glyph& glyph : glyphs) {
    if (glyph.kind != Kind::space) {
      previous = &glyph;
    } else if (previous != nullptr) {
      const Point offset = previous->offset_of(glyph.origin);
      // Word draws the space that ends a right-to-left line under the line's last glyph.
      const bool under = right_to_left && offset.x < same_start * previous->size &&
                         glyph.advance > 0 && previous->advance > glyph.advance / 2;
      previous->space_after |= !under && offset.x >= 0 &&
                               offset.x < previous->advance + previous->size &&
                               std::abs(offset.y) < highest_script * previous->size;
    }
  }
  std::erase_if(glyphs, [](const Glyph& glyph) { return glyph.kind == Kind::space; });
}

}  // namespace

Box Glyph::box() const {
  const Point em = downwards(direction) * (mirrored ? -size : size);
  const Box start = united(box_at(origin + em * -ascent), box_at(origin + em * descent));
  const Point step = direction * advance;
  return united(ink, {start.left + std::min(step.x, 0.0F), start.top + std::min(step.y, 0.0F),
                      start.right + std::max(step.x, 0.0F), start.bottom + std::max(step.y, 0.0F)});
}

void erase_cleared(std::vector<Glyph>& glyphs) {
  std::erase_if(glyphs, [](const Glyph& glyph) { return glyph.text.empty(); });
}

void prepare_glyphs(std::vector<Glyph>& glyphs) {
  // Most pages need few of the steps.
  bool right_to_left = false;
  bool wide_or_caseless = false;
  for (Glyph& glyph : glyphs) {
    glyph.kind = kind_of(glyph.text[0]);
    right_to_left = right_to_left || glyph.kind == Kind::right_to_left;
    wide_or_caseless = wide_or_caseless || glyph.kind == Kind::wide || glyph.kind == Kind::caseless;
  }
  clear_spaces_without_gap(glyphs);
  clear_idle_soft_hyphens(glyphs);
  erase_cleared(glyphs);
  if (wide_or_caseless) order_syllables(glyphs);
  merge_accents(glyphs);
  if (right_to_left) sort_right_to_left_lines(glyphs);
  remove_spaces(glyphs, right_to_left);
  if (wide_or_caseless) turn_vertical_writing(glyphs);
}

}  // namespace spool::worker::layout
