#include "worker/layout/glyphs.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <span>

namespace spool::worker::layout {
namespace {

// In ems. Fonts state their own, but too often wrongly.
constexpr float ascent = 0.8F;
constexpr float descent = 0.2F;

// The letter that the accent at `at` is drawn over or under, among those drawn about then.
Glyph* letter_under(std::span<Glyph> glyphs, std::size_t at) {
  constexpr std::size_t reach = 24;
  const Glyph& accent = glyphs[at];
  // A mark that has no letter right under it still belongs to one.
  float least = accent.kind == Kind::mark ? 0.6F : -0.05F;
  Glyph* best = nullptr;
  for (std::size_t i = at - std::min(at, reach); i < std::min(at + reach, glyphs.size()); ++i) {
    Glyph& letter = glyphs[i];
    if (i == at || !is_letter(letter.kind) || letter.text.empty() || !run_alike(letter, accent) ||
        std::abs(letter.offset_of(accent.origin).y) > 0.7F * letter.size) {
      continue;
    }
    const float along = letter.offset_of(accent.ink.centre()).x;
    const float outside = std::max(-along, along - letter.advance) / letter.size;
    if (outside < least) {
      least = outside;
      best = &letter;
    }
  }
  return best;
}

// The marks of Indic scripts and Thai are drawn in the order in which they are typed, often beside
// their letter. Those of European and right-to-left scripts come before or after it.
bool follows_its_letter(char32_t mark) { return mark >= 0x900; }

void merge_accents(std::vector<Glyph>& glyphs) {
  constexpr std::size_t longest_cluster = 16;
  Glyph* previous = nullptr;
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    Glyph& accent = glyphs[at];
    const bool combines = accent.kind == Kind::mark;
    const char32_t mark = combines ? accent.text[0] : combining_form(accent.text[0]);
    Glyph* letter = nullptr;
    if (combines && follows_its_letter(mark) && previous != nullptr &&
        previous->kind != Kind::space &&
        std::abs(previous->offset_of(accent.origin).y) < previous->size &&
        std::abs(previous->offset_of(accent.origin).x) < 2 * previous->size) {
      letter = previous;
      letter->advance = std::max(letter->advance, letter->offset_of(accent.end()).x);
    } else if (mark != 0) {
      letter = letter_under(glyphs, at);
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
    accent.kind = Kind::other;
  }
  std::erase_if(glyphs, [](const Glyph& glyph) { return glyph.text.empty(); });
}

// Files draw such lines from either end, or word by word, so only the positions tell.
void sort_right_to_left_lines(std::vector<Glyph>& glyphs) {
  for (auto first = glyphs.begin(); first != glyphs.end();) {
    auto last = std::adjacent_find(first, glyphs.end(), [](const Glyph& a, const Glyph& b) {
      return a.annotation != b.annotation || !run_alike(a, b) ||
             std::abs(a.offset_of(b.origin).y) > 0.5F * std::max(a.size, b.size);
    });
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

void remove_spaces(std::vector<Glyph>& glyphs) {
  Glyph* previous = nullptr;
  for (Glyph& glyph : glyphs) {
    if (glyph.kind != Kind::space) {
      previous = &glyph;
    } else if (previous != nullptr) {
      const Point offset = previous->offset_of(glyph.origin);
      previous->space_after |= offset.x >= 0 && offset.x < previous->advance + previous->size &&
                               std::abs(offset.y) < 0.6F * previous->size;
    }
  }
  std::erase_if(glyphs, [](const Glyph& glyph) { return glyph.kind == Kind::space; });
}

bool is_stacked_on(const Glyph& upper, const Glyph& lower) {
  const Point offset = upper.offset_of(lower.origin) * (1 / std::max(upper.size, lower.size));
  return run_alike(upper, lower) && std::abs(offset.x) < 0.7F && offset.y > 0.3F &&
         offset.y < 1.7F && std::abs(offset.x) < offset.y + 0.3F;
}

bool is_beside(const Glyph& left, const Glyph& right) {
  const Point offset = left.offset_of(right.origin) * (1 / left.size);
  return run_alike(left, right) && std::abs(offset.y) < 0.3F && offset.x > 0 && offset.x < 2;
}

// Vertical writing is upright glyphs, each drawn under the one before. With a baseline that points
// down, its lines follow one another from right to left, as they should.
void turn_vertical_writing(std::vector<Glyph>& glyphs) {
  for (std::size_t first = 0, last = 0; first < glyphs.size(); first = last) {
    for (last = first + 1; last < glyphs.size() && is_stacked_on(glyphs[last - 1], glyphs[last]);) {
      ++last;
    }
    // The ends of the stack may belong to horizontal lines.
    std::size_t from = first;
    std::size_t to = last;
    if (to - from < 2) continue;
    if (from > 0 && is_beside(glyphs[from - 1], glyphs[from])) ++from;
    if (to < glyphs.size() && is_beside(glyphs[to - 1], glyphs[to])) --to;
    const std::span stack = std::span(glyphs).subspan(from, to - from);
    const auto square = std::ranges::count_if(stack, [](const Glyph& glyph) {
      return glyph.kind == Kind::wide || (glyph.kind == Kind::caseless && glyph.text[0] >= 0xAC00);
    });
    if (stack.size() < 2 || 2 * square < std::ssize(stack)) continue;
    const Glyph top = stack.front();
    const Point down = downwards(top.direction);
    for (Glyph& glyph : stack) {
      glyph.origin = top.origin + top.direction * (top.advance / 2 - 0.3F * top.size) +
                     down * (top.offset_of(glyph.origin).y - 0.88F * glyph.size);
      glyph.direction = down;
      glyph.advance = glyph.size;
    }
  }
}

}  // namespace

Box Glyph::box() const {
  const Point em = downwards(direction) * (mirrored ? -size : size);
  const Point up = em * -ascent;
  const Point down = em * descent;
  const Box cell = united(united(box_at(origin + up), box_at(origin + down)),
                          united(box_at(end() + up), box_at(end() + down)));
  return united(cell, ink);
}

void prepare_glyphs(std::vector<Glyph>& glyphs) {
  for (Glyph& glyph : glyphs) glyph.kind = kind_of(glyph.text[0]);
  merge_accents(glyphs);
  sort_right_to_left_lines(glyphs);
  remove_spaces(glyphs);
  turn_vertical_writing(glyphs);
}

}  // namespace spool::worker::layout
