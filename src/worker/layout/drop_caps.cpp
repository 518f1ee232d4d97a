#include "worker/layout/drop_caps.hpp"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

namespace spool::worker::layout {
namespace {

constexpr std::size_t most_drop_caps = 64;  // Of those tried on a page. It bounds the time.
constexpr std::size_t shortest_line = 4;    // In glyphs. Less, and alone, is a script in a formula.
// In ems of the drop cap.
constexpr float cap_height = 0.85F;   // No line beside it has its baseline higher.
constexpr float cap_overhang = 0.3F;  // The first line may be tucked in, as over an A or an L.
// In ems of the text.
constexpr float widest_margin = 1.5F;  // Between the drop cap and the lines.
constexpr float least_drop = 0.5F;     // Below the first line. Else it is in that line already.

// One letter, perhaps after a quotation mark.
bool is_initial(const Span& span) {
  const Kind kind = span.glyphs.back().kind;
  return is_letter(kind) && kind != Kind::lower &&
         (span.glyphs.size() == 1 ||
          (span.glyphs.size() == 2 && span.glyphs[0].kind == Kind::other));
}

bool leads_from_the_right(const Span& cap) { return cap.glyphs.back().kind == Kind::right_to_left; }

float margin_between(const Span& cap, const Span& line) {
  return leads_from_the_right(cap) ? cap.left - line.right : line.left - cap.right;
}

// The top two lines beside it.
std::pair<const Span*, const Span*> lines_beside(const Span& cap, const std::vector<Span>& spans) {
  const Span* first = nullptr;
  const Span* second = nullptr;
  for (const Span& span : spans) {
    const float margin = margin_between(cap, span);
    if (span.angle != cap.angle || cap.size < smallest_drop_cap * span.size ||
        margin < -cap_overhang * cap.size || margin > widest_margin * span.size ||
        span.baseline < cap.baseline - cap_height * cap.size ||
        span.baseline > cap.baseline + least_drop * span.size) {
      continue;
    }
    if (first == nullptr || span.baseline < first->baseline) {
      second = std::exchange(first, &span);
    } else if (second == nullptr || span.baseline < second->baseline) {
      second = &span;
    }
  }
  return {first, second};
}

// Beside the letter that heads a part of an index, the lines begin with words of their own.
bool goes_on_from(const Span& cap, const Span& line) {
  if (cap.baseline - line.baseline < least_drop * line.size) return false;
  const Glyph& letter = cap.glyphs.back();
  const Glyph& start = line.glyphs[0];
  if (letter.kind != Kind::upper) {
    return letter.kind == (leads_from_the_right(cap) ? line.glyphs.back() : start).kind;
  }
  if (start.kind == Kind::upper) {
    return line.glyphs.size() == 1 || line.glyphs[1].kind != Kind::lower || letter.space_after;
  }

  return start.kind == Kind::lower || start.text == U"'" || start.text == U"\u2019";
}

// As in a list of names in capitals.
bool heads_entries(const Span& cap, const Span& first, const Span* second) {
  const std::u32string& letter = cap.glyphs.back().text;
  return second != nullptr && first.glyphs[0].text == letter && second->glyphs[0].text == letter;
}

// Its space may be drawn, or indent the first line, or widen the margin of all.
bool is_a_word(const Span& cap, const Span& first, const Span* second) {
  constexpr std::u32string_view words = U"AIY\u00C0\u00C8\u0412\u0418\u041A\u0421\u0423\u042F";
  constexpr float cap_space = 0.2F;  // In ems of the drop cap. Mere margins are narrower.
  const Glyph& letter = cap.glyphs.back();
  const float margin = margin_between(cap, first);
  return letter.space_after ||
         (second != nullptr && margin - margin_between(cap, *second) > word_gap * first.size) ||
         (margin > cap_space * cap.size && words.find(letter.text) != words.npos);
}

}  // namespace

bool attach_drop_caps(std::vector<Glyph>& glyphs, const std::vector<Span>& spans) {
  // Pairs of the place before which a glyph goes, and that glyph.
  std::vector<std::pair<std::size_t, Glyph>> moved;
  Spans lines;
  for (const Span& span : spans) {
    if (span.glyphs.size() >= shortest_line) lines.push_back(&span);
  }
  if (lines.empty()) return false;
  const float body = median_size(lines);
  std::size_t tried = 0;
  Spans caps;
  for (const Span& cap : spans) {
    if (cap.size < smallest_drop_cap * body || !is_initial(cap)) continue;
    if (++tried > most_drop_caps) break;
    const auto [first, second] = lines_beside(cap, spans);
    if (first == nullptr || (second == nullptr && first->glyphs.size() < shortest_line) ||
        !goes_on_from(cap, *first) || heads_entries(cap, *first, second)) {
      continue;
    }
    const bool is_word = is_a_word(cap, *first, second);
    const bool at_end = leads_from_the_right(cap);
    const Glyph& neighbour = at_end ? first->glyphs.back() : first->glyphs.front();
    const auto place = static_cast<std::size_t>(&neighbour - glyphs.data()) + (at_end ? 1 : 0);
    const float share = (cap.right - cap.left) / static_cast<float>(cap.glyphs.size());
    float along = at_end ? neighbour.advance : cap.left - first->left;
    for (Glyph glyph : cap.glyphs) {
      glyph.origin = neighbour.origin + neighbour.direction * along;
      glyph.size = neighbour.size;
      glyph.space_after = false;
      glyph.advance = share;
      along += share;
      moved.emplace_back(place, std::move(glyph));
    }
    if (at_end) {
      writable(neighbour, glyphs).space_after = is_word;
    } else {
      Glyph& letter = moved.back().second;
      letter.advance = std::max(letter.offset_of(neighbour.origin).x, 0.0F);
      letter.space_after = is_word;
    }
    caps.push_back(&cap);
  }
  if (moved.empty()) return false;
  for (const Span* cap : caps) {
    for (const Glyph& glyph : cap->glyphs) writable(glyph, glyphs).text.clear();
  }
  std::ranges::stable_sort(moved, {}, &std::pair<std::size_t, Glyph>::first);
  for (; !moved.empty(); moved.pop_back()) {
    const auto& [place, glyph] = moved.back();
    glyphs.insert(glyphs.begin() + static_cast<std::ptrdiff_t>(place), glyph);
  }
  erase_cleared(glyphs);
  return true;
}

}  // namespace spool::worker::layout
