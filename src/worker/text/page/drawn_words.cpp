#include "worker/text/page/drawn_words.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "worker/layout/box_tree.hpp"

namespace spool::worker {
namespace {

using layout::Box;
using layout::Glyph;
using DrawnWord = std::span<PageGlyph>;

bool is_word_space(const PageGlyph& each) {
  return layout::kind_of(each.glyph.text[0]) == layout::Kind::space;
}

// Right-to-left words may be drawn from either end.
bool continues_word(const PageGlyph& before, const PageGlyph& next) {
  constexpr float widest_gap = 0.15F;   // In ems, as is the next. A space is wider.
  constexpr float highest_step = 0.5F;  // As to a superscript.
  const Glyph& glyph = before.glyph;
  const layout::Point offset = glyph.offset_of(next.glyph.origin);
  return !is_word_space(before) && !is_word_space(next) && before.invisible == next.invisible &&
         glyph.annotation == next.glyph.annotation && run_alike(glyph, next.glyph) &&
         std::abs(offset.y) < highest_step * glyph.size &&
         offset.x < glyph.advance + widest_gap * glyph.size &&
         offset.x > -next.glyph.advance - widest_gap * glyph.size;
}

// Each space is a word of its own.
std::vector<DrawnWord> drawn_words(std::vector<PageGlyph>& glyphs) {
  std::vector<DrawnWord> words;
  for (auto first = glyphs.begin(), last = first; first != glyphs.end(); first = last) {
    for (++last; last != glyphs.end() && continues_word(*(last - 1), *last);) ++last;
    words.emplace_back(first, last);
  }
  return words;
}

void erase_emptied(std::vector<PageGlyph>& glyphs) {
  std::erase_if(glyphs, [](const PageGlyph& each) { return each.glyph.text.empty(); });
}

bool lies_within(const Box& inner, const Box& outer) { return intersection(inner, outer) == inner; }

bool is_unclipped(const PageGlyph& each) {
  return !each.object->clip.empty() && lies_within(each.object->bounds, each.object->clip);
}

// It goes by the body, which is as high for a comma as for a digit, so that a line has one answer.
bool shows_at_least(const PageGlyph& each, float least_share) {
  constexpr float least_sign = 0.5F;  // In ems. Large signs of mathematics hang below the body.
  const Glyph& glyph = each.glyph;
  if (each.object->clip.empty()) return false;
  if (is_unclipped(each) ||
      (lies_within(glyph.ink, each.object->clip) &&
       std::min(glyph.ink.width(), glyph.ink.height()) > least_sign * glyph.size)) {
    return true;
  }
  const Box body = body_of(glyph);
  const Box left = intersection(body, each.object->clip);
  return !left.empty() &&
         left.width() * left.height() >= least_share * body.width() * body.height();
}

// A word that a clip shortens stays whole. A line without spaces must not give away what is cut.
void remove_what_is_clipped(DrawnWord word) {
  constexpr float legible = 0.35F;  // Shares of a body's area.
  constexpr float trace = 0.2F;     // Where four tiles meet, each has a quarter.
  constexpr float longest_end = 5;  // In ems.
  const bool read =
      std::ranges::any_of(word, [](auto& each) { return shows_at_least(each, legible); });
  float unseen = 0;
  for (const PageGlyph& each : word) {
    if (!shows_at_least(each, trace)) unseen += each.glyph.advance / each.glyph.size;
  }
  for (PageGlyph& each : word) {
    const bool restored =
        unseen <= longest_end && layout::kind_of(each.glyph.text[0]) != layout::Kind::wide;
    if (!read || !(restored || shows_at_least(each, trace))) each.glyph.text.clear();
  }
}

std::u32string spelling_of(DrawnWord word) {
  std::u32string text;
  for (const PageGlyph& each : word) text += each.glyph.text;
  if (dot(word.back().glyph.origin - word[0].glyph.origin, word[0].glyph.direction) < 0) {
    std::ranges::reverse(text);
  }
  return text;
}

Box box_of(DrawnWord word) {
  return united(body_of(word.front().glyph), body_of(word.back().glyph));
}

bool is_figure(char32_t c) { return layout::kind_of(c) == layout::Kind::digit; }

std::u32string figures_of(std::u32string_view word) {
  std::u32string figures(word);
  std::erase_if(figures, [](char32_t c) { return !is_figure(c); });
  return figures;
}

// Whether it is there, other than as part of a longer run of digits.
bool is_piece_of(std::u32string_view piece, std::u32string_view word) {
  const auto splits_digits = [&](std::size_t at) {
    return at > 0 && at < word.size() && is_figure(word[at - 1]) && is_figure(word[at]);
  };
  for (std::size_t at = word.find(piece); at != word.npos; at = word.find(piece, at + 1)) {
    if (!splits_digits(at) && !splits_digits(at + piece.size())) return true;
  }
  return false;
}

// OCR misreads letters, and splits words otherwise. Other digits make another number.
bool is_reading_of(std::u32string_view recognised, std::u32string_view real) {
  constexpr std::size_t longest = 200;  // In characters. It bounds the time of the search.
  if (real.size() <= longest && is_piece_of(recognised, real)) return true;
  const std::u32string read = figures_of(recognised);
  const std::u32string written = figures_of(real);
  if (!read.empty() && !written.empty() && read != written) return false;
  const auto start = std::ranges::mismatch(recognised, real).in1 - recognised.begin();
  const auto end =
      std::mismatch(recognised.rbegin(), recognised.rend(), real.rbegin(), real.rend()).first -
      recognised.rbegin();
  return 2 * (start + end) >= std::ssize(recognised);
}

}  // namespace

Box body_of(const Glyph& glyph) {
  constexpr float capital_height = 0.7F;  // In ems, as is the next.
  constexpr float least_width = 0.1F;     // An accent has no advance.
  const layout::Point up = downwards(glyph.direction) *
                           (glyph.size * (glyph.mirrored ? capital_height : -capital_height));
  const layout::Point end =
      glyph.origin + glyph.direction * std::max(glyph.advance, least_width * glyph.size);
  return united(united(box_at(glyph.origin), box_at(end)),
                united(box_at(glyph.origin + up), box_at(end + up)));
}

void remove_clipped_words(std::vector<PageGlyph>& glyphs) {
  if (std::ranges::all_of(glyphs, is_unclipped)) return;
  for (const DrawnWord word : drawn_words(glyphs)) remove_what_is_clipped(word);
  erase_emptied(glyphs);
}

void remove_recognised_copies(std::vector<PageGlyph>& glyphs) {
  if (std::ranges::none_of(glyphs, &PageGlyph::invisible)) return;
  const std::vector<DrawnWord> words = drawn_words(glyphs);
  std::vector<Box> boxes;
  std::vector<std::pair<const Glyph*, std::u32string>> real;
  for (const DrawnWord word : words) {
    if (word[0].invisible || is_word_space(word[0])) continue;
    boxes.push_back(box_of(word));
    real.emplace_back(&word[0].glyph, spelling_of(word));
  }
  const layout::BoxTree tree(boxes);
  bool is_copy = false;  // A space goes with the word before it.
  for (const DrawnWord word : words) {
    if (!word[0].invisible) continue;
    if (!is_word_space(word[0])) {
      const std::u32string spelling = spelling_of(word);
      const Box box = box_of(word);
      is_copy = false;
      tree.search(box, [&](std::size_t at) {
        constexpr float least_overlap = 0.3F;  // Of the smaller box's area.
        const auto area = [](const Box& of) { return of.width() * of.height(); };
        is_copy = run_alike(*real[at].first, word[0].glyph) &&
                  area(intersection(box, boxes[at])) >
                      least_overlap * std::min(area(box), area(boxes[at])) &&
                  is_reading_of(spelling, real[at].second);
        return !is_copy;
      });
    }
    if (!is_copy) continue;
    for (PageGlyph& each : word) each.glyph.text.clear();
  }
  erase_emptied(glyphs);
}

}  // namespace spool::worker
