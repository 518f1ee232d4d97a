#include "worker/layout/repeats.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>

namespace spool::worker::layout {
namespace {

// In ems, from a glyph to its repeat.
constexpr float furthest_lone_repeat = 0.1F;  // The next i or l of a word is not much further.
constexpr std::size_t most_overlaid = 16;     // Spans at one place. It bounds the time.

// A span that a sweep from left to right has not yet passed.
struct OpenSpan {
  const Span* span = nullptr;
  std::size_t at = 0;  ///< Its glyph that is nearest to the sweep.
};

float distance_between(const Glyph& a, const Glyph& b) {
  const Point offset = a.offset_of(b.origin);
  return std::max(std::abs(offset.x), std::abs(offset.y));
}

// OCR may end one word on the letter that starts the next. Where each glyph is printed twice, a
// span has no more than two.
bool words_meet_on_a_letter(const Span& first, const Span& second) {
  const auto is_word = [](std::span<const Glyph> run) {
    const auto are_apart = [](const Glyph& a, const Glyph& b) {
      return a.space_after || a.offset_of(b.origin).x > a.advance + word_gap * a.size;
    };
    return std::ranges::count(run, Kind::lower, &Glyph::kind) == std::ssize(run) &&
           std::ranges::adjacent_find(run, are_apart) == run.end();
  };
  return first.glyphs.size() > 2 && second.glyphs.size() > 1 && is_word(first.glyphs.last(3)) &&
         is_word(second.glyphs.first(2));
}

// Two texts repeat each other only if they agree wherever they overlap, so "520.00" that is written
// over "450.00" stays whole.
void mark_repeat(OpenSpan& open, const Span& next, std::vector<bool>& repeated,
                 std::vector<Glyph>& glyphs) {
  const Span& span = *open.span;
  if (std::abs(span.baseline - next.baseline) >= furthest_shadow * span.size) return;
  const auto along = [&](std::size_t at) {
    return span.glyphs[at].offset_of(next.glyphs[0].origin).x;
  };
  while (open.at + 1 < span.glyphs.size() && along(open.at) + along(open.at + 1) > 0) ++open.at;
  std::size_t from = open.at;
  // A shadow may lie nearer to the neighbour of its glyph.
  if (from > 0 && span.glyphs[from].text != next.glyphs[0].text) --from;
  const std::size_t count = std::min(span.glyphs.size() - from, next.glyphs.size());
  std::span kept = span.glyphs.subspan(from, count);
  std::span dropped = next.glyphs.first(count);
  float near = (count > 1 ? furthest_shadow : furthest_lone_repeat) * kept[0].size;
  // A font may overstate its size, but the second letter of "ll" still lies a whole width on.
  if (count == 1 && kept[0].advance > 0) near = std::min(near, kept[0].advance / 2);
  if (distance_between(kept.front(), dropped.front()) >= near ||
      distance_between(kept.back(), dropped.back()) >= near ||
      !std::ranges::equal(kept, dropped, {}, &Glyph::text, &Glyph::text)) {
    return;
  }
  if (count == 1 && words_meet_on_a_letter(span, next)) return;
  // The longer span stays whole, or else the one that is drawn first.
  const bool all_of_span = count == span.glyphs.size();
  if (all_of_span == (count == next.glyphs.size()) ? next.rank < span.rank : all_of_span) {
    std::swap(kept, dropped);
  }
  for (std::size_t at = 0; at < count; ++at) {
    if (repeated[static_cast<std::size_t>(&kept[at] - glyphs.data())]) continue;
    repeated[static_cast<std::size_t>(&dropped[at] - glyphs.data())] = true;
    if (at + 1 == count && dropped[at].space_after) writable(kept[at], glyphs).space_after = true;
  }
}

}  // namespace

bool remove_repeats(std::vector<Glyph>& glyphs, const std::vector<Span>& spans) {
  Spans sorted = pointers_to(spans);
  std::ranges::sort(sorted, {}, [](const Span* s) { return std::pair(s->angle, s->baseline); });
  std::vector<bool> repeated(glyphs.size());
  std::vector<OpenSpan> open;
  for (auto first = sorted.begin(); first != sorted.end();) {
    auto last = std::adjacent_find(first, sorted.end(), [](const Span* a, const Span* b) {
      return a->angle != b->angle ||
             b->baseline - a->baseline > furthest_shadow * std::max(a->size, b->size);
    });
    if (last != sorted.end()) ++last;
    std::sort(first, last, [](const Span* a, const Span* b) {
      return std::pair(a->left, a->rank) < std::pair(b->left, b->rank);
    });
    for (open.clear(); first != last; ++first) {
      const Span& next = **first;
      std::erase_if(open, [&](const OpenSpan& each) { return each.span->right < next.left; });
      for (OpenSpan& each : open) mark_repeat(each, next, repeated, glyphs);
      if (open.size() < most_overlaid) open.push_back({&next});
    }
  }
  if (std::find(repeated.begin(), repeated.end(), true) == repeated.end()) return false;
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    if (repeated[at]) glyphs[at].text.clear();
  }
  erase_cleared(glyphs);
  return true;
}

}  // namespace spool::worker::layout
