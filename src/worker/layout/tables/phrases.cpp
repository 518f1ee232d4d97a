#include "worker/layout/tables/phrases.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "worker/layout/page/labels.hpp"
#include "worker/layout/page/words.hpp"

namespace spool::worker::layout {
namespace {

using GlyphRun = std::span<const Glyph>;

// In ems.
constexpr float wider_than_a_space = 0.38F;
constexpr float baseline_spread = 0.4F;  // A cell that is centred beside two lines is further off.
constexpr std::size_t shortest_leader = 4;  // In dots. Three may stand for a missing value.

bool is_one_of(const Glyph& glyph, std::u32string_view set) {
  return set.find(glyph.text[0]) != std::u32string_view::npos;
}

bool is_leader_dot(const Glyph& glyph) { return is_one_of(glyph, U".\u00B7\u2026\u2024"); }

bool is_bullet_sign(const Glyph& glyph) {
  const bool private_use = glyph.text[0] >= 0xE000 && glyph.text[0] <= 0xF8FF;
  return private_use || is_one_of(glyph, U"\u2022\u25E6\u25AA\u25A0\u2023\u2043\u00B7\u27A2\u25BA");
}

GlyphRun first_word(GlyphRun glyphs) {
  const auto last = std::ranges::adjacent_find(glyphs, are_words_apart);
  return {glyphs.begin(), last == glyphs.end() ? last : last + 1};
}

bool is_numeral(GlyphRun word) {
  return std::ranges::count(word, Kind::digit, &Glyph::kind) > 0 &&
         std::ranges::none_of(word, is_letter, &Glyph::kind);
}

// As in 98 452.
bool are_thousands(GlyphRun left, GlyphRun right) {
  constexpr std::ptrdiff_t group = 3;
  const auto is_digit = [](const Glyph& glyph) { return glyph.kind == Kind::digit; };
  const auto start = std::ranges::find_if(left, is_digit);
  return std::all_of(start, left.end(), is_digit) && left.end() - start <= group &&
         std::ranges::find_if_not(right, is_digit) - right.begin() == group;
}

std::size_t dots_at_end(GlyphRun glyphs) {
  return static_cast<std::size_t>(std::find_if_not(glyphs.rbegin(), glyphs.rend(), is_leader_dot) -
                                  glyphs.rbegin());
}

float place_in(const Span& span, Point point) {
  return span.left + span.glyphs[0].offset_of(point).x;
}

// Whether two neighbours on a line, which are less than a gutter apart, are in different cells.
class CellBreaks {
 public:
  explicit CellBreaks(std::span<const Border> columns) : columns_(columns) {}

  bool has_rule_in(Interval gap, const Span& span) const {
    const Border* border = border_in(gap);
    return border != nullptr && border->is_ruled_at((span.top() + span.bottom()) / 2);
  }

  // `left` and `right` are the words beside the gap.
  bool parts(Interval gap, const Span& span, GlyphRun left, GlyphRun right, bool after_text) const {
    if (has_rule_in(gap, span)) return true;
    const Border* border = border_in(gap);
    const bool in_gutter = border != nullptr && border->ruled.empty();
    const bool wide = gap.length() > wider_than_a_space * span.size;
    if (!in_gutter && (!wide || after_text)) return false;
    if (is_numeral(left) && is_numeral(right)) return !are_thousands(left, right);
    return in_gutter && wide && !left[0].font->monospaced;
  }

 private:
  const Border* border_in(Interval gap) const {
    constexpr float overlap = 0.5F;  // In points. A glyph's advance may reach over a rule.
    const auto found = std::ranges::lower_bound(columns_, gap.from - overlap, {}, &Border::to);
    return found != columns_.end() && found->from <= gap.to + overlap ? &*found : nullptr;
  }

  std::span<const Border> columns_;
};

Phrase phrase_of(const Span& span, const Frame& frame) {
  constexpr int letters_in_word = 3;  // Of Chinese or Japanese.
  const Box box = frame.box_of(span);
  const bool upright = span.angle == frame.angle();
  Phrase phrase{
      {box.left, box.right}, {&span}, upright ? span.baseline : box.centre().y, span.size};
  GlyphRun glyphs = span.glyphs;
  if (const std::size_t dots = dots_at_end(glyphs); upright && dots >= shortest_leader) {
    glyphs = glyphs.first(glyphs.size() - dots);
    phrase.has_leader = true;
    if (!glyphs.empty()) phrase.to = std::max(phrase.from, place_in(span, glyphs.back().end()));
  }
  int wide = 0;
  for (std::size_t at = 0; at < glyphs.size(); ++at) {
    const Glyph& glyph = glyphs[at];
    ++phrase.glyphs;
    phrase.letters += is_letter(glyph.kind) || glyph.text[0] == replacement_character ? 1 : 0;
    phrase.digits += glyph.kind == Kind::digit ? 1 : 0;
    wide += glyph.kind == Kind::wide ? 1 : 0;
    phrase.words += at == 0 || are_words_apart(glyphs[at - 1], glyph) ? 1 : 0;
  }
  phrase.words += wide / letters_in_word;
  return phrase;
}

void add_phrases(const Span& span, const Frame& frame, const CellBreaks& breaks,
                 std::deque<Span>& pieces, std::vector<Phrase>& phrases) {
  const GlyphRun glyphs = span.glyphs;
  std::size_t start = 0;
  std::size_t word = 0;
  std::size_t dots = 0;
  bool after_text = false;
  for (std::size_t at = 1; at < glyphs.size() && span.angle == frame.angle(); ++at) {
    const Glyph& before = glyphs[at - 1];
    dots = is_leader_dot(before) ? dots + 1 : 0;
    after_text = after_text || is_letter(before.kind);
    bool cut = dots >= shortest_leader && !is_leader_dot(glyphs[at]);
    // Letters in boxes of their own may be as close as those of a word. A word may overflow its
    // cell.
    const bool alone = at - start == 1 && before.kind == Kind::wide;
    if (are_words_apart(before, glyphs[at]) || alone) {
      const Interval gap{place_in(span, before.end()), place_in(span, glyphs[at].origin)};
      cut = cut || breaks.parts(gap, span, glyphs.subspan(word, at - word),
                                first_word(glyphs.subspan(at)), after_text);
      word = at;
    }
    if (!cut) continue;
    phrases.push_back(phrase_of(piece_of(span, glyphs.subspan(start, at - start), pieces), frame));
    start = word = at;
    after_text = false;
  }
  phrases.push_back(phrase_of(piece_of(span, glyphs.subspan(start), pieces), frame));
}

bool is_only_dots(const Phrase& phrase) {
  return dots_at_end(phrase.spans[0]->glyphs) == phrase.spans[0]->glyphs.size();
}

// A currency sign may stand at the far side of its cell, and a bullet some way before its item.
bool leads_into(const Phrase& sign, const Phrase& next) {
  constexpr float widest_hang = 2.5F;  // In ems.
  if (sign.glyphs != 1) return false;
  if (is_one_of(sign.front(), U"$\u20AC\u00A3\u00A5\u20B9"))
    return next.is_value() && next.front().text != sign.front().text;
  return is_bullet_sign(sign.front()) && next.letters > 1 &&
         next.from - sign.to < widest_hang * next.size;
}

void append(Phrase& phrase, const Phrase& next, bool as_leader) {
  phrase.spans.push_back(next.spans[0]);
  phrase.has_leader = as_leader || next.has_leader;
  if (as_leader) return;
  if (next.glyphs > phrase.glyphs) {
    phrase.baseline = next.baseline;
    phrase.size = next.size;
  }
  phrase.words += next.words - (next.from - phrase.to < word_gap * next.size ? 1 : 0);
  phrase.to = std::max(phrase.to, next.to);
  phrase.glyphs += next.glyphs;
  phrase.letters += next.letters;
  phrase.digits += next.digits;
}

PhraseLine line_of(std::span<Phrase> parts, const Frame& frame, const CellBreaks& breaks) {
  constexpr float widest_dot_gap = 1.2F;  // In ems.
  std::ranges::stable_sort(parts, {}, &Phrase::from);
  PhraseLine line;
  for (Phrase& next : parts) {
    const Span& span = *next.spans[0];
    if (!line.phrases.empty() && span.angle == frame.angle() &&
        line.phrases.back().spans[0]->angle == frame.angle()) {
      Phrase& last = line.phrases.back();
      const Span& end = *last.spans.back();
      const Interval gap{std::min(last.to, next.from), next.from};
      const bool ruled = breaks.has_rule_in(gap, span);
      if (!ruled && is_only_dots(next) &&
          (next.has_leader ||
           (span.glyphs.size() == 1 && span.left - end.right > word_gap * span.size &&
            span.left - end.right < widest_dot_gap * span.size))) {
        append(last, next, true);
        continue;
      }
      // The pieces of one span have been parted for a reason.
      const bool near =
          end.rank != span.rank && !last.has_leader &&
          gap.length() < narrowest_gutter * std::min(last.size, next.size) &&
          !breaks.parts(gap, span, end.glyphs, first_word(span.glyphs), last.letters > 0);
      if (!ruled && (near || leads_into(last, next))) {
        append(last, next, false);
        continue;
      }
    }
    line.phrases.push_back(std::move(next));
  }
  const Phrase& longest = *std::ranges::max_element(line.phrases, {}, &Phrase::glyphs);
  line.baseline = longest.baseline;
  line.size = longest.size;
  return line;
}

}  // namespace

bool Phrase::is_value() const {
  constexpr int longest_unit = 3;  // In letters.
  if (digits == 0) return letters == 0 && glyphs <= longest_unit;
  return letters <= longest_unit && letters <= digits + 1;
}

bool Phrase::is_marker() const {
  constexpr int longest = 6;  // In glyphs, as in "(viii)".
  if (glyphs == 1) return digits == 0;
  return words == 1 && glyphs <= longest && is_one_of(back(), U".)]") &&
         (digits <= 3 && letters <= 3);
}

bool Phrase::is_bold() const { return front().font->bold && back().font->bold; }

bool Phrase::runs_on() const {
  return front().kind == Kind::lower || (is_one_of(front(), U"(&") && letters > 0);
}

int Phrase::whole_number() const {
  constexpr int most_digits = 6;
  if (digits != glyphs || digits == 0 || digits > most_digits) return -1;
  int number = 0;
  for (const Span* span : spans) {
    for (const Glyph& glyph : span->glyphs) {
      // The digits of most scripts start at a multiple of 16. Those of the others keep their order.
      if (glyph.kind == Kind::digit) number = 10 * number + static_cast<int>(glyph.text[0] % 16);
    }
  }
  return number;
}

bool Phrase::is_year() const {
  constexpr int first = 1900;
  constexpr int last = 2100;
  return whole_number() >= first && whole_number() <= last;
}

bool PhraseLine::has_figures() const {
  const auto rest = std::span(phrases).subspan(has_stub() ? 1 : 0);
  const auto figures = std::ranges::count_if(rest, [](const Phrase& phrase) {
    return phrase.is_value() && phrase.digits > 0 && !phrase.is_year();
  });
  return figures > 0 && 2 * figures >= std::ssize(rest);
}

bool PhraseLine::is_caption() const {
  // "Plate 1" may name a row of figures, and "Image:" a field.
  if (phrases.size() > 2 && has_figures()) return false;
  const bool backwards = right_to_left_lead(phrases.back().spans) > 0;
  const Phrase& first = backwards ? phrases.back() : phrases.front();
  if (first.letters == 0) return false;
  const std::u32string text = spaced_text(words_of(first.spans, backwards));
  return caption_label_of(text) > 0 && (first.words > 1 || first.digits > 0);
}

std::vector<PhraseLine> phrase_lines(const Spans& spans, const Frame& frame,
                                     std::span<const Border> columns, std::deque<Span>& pieces) {
  const CellBreaks breaks(columns);
  std::vector<Phrase> parts;
  parts.reserve(spans.size());
  for (const Span* span : spans) add_phrases(*span, frame, breaks, pieces, parts);
  std::ranges::stable_sort(parts, {}, &Phrase::baseline);
  std::vector<PhraseLine> lines;
  for (auto first = parts.begin(), last = first; first != parts.end(); first = last) {
    float sum = first->baseline;
    float size = first->size;
    for (++last; last != parts.end(); sum += last++->baseline) {
      const auto [smaller, larger] = std::minmax({size, last->size});
      const float mean = sum / static_cast<float>(last - first);
      if (last->baseline - mean > baseline_spread * std::min(larger, 2 * smaller)) break;
      size = larger;
    }
    lines.push_back(line_of({first, last}, frame, breaks));
  }
  return lines;
}

}  // namespace spool::worker::layout
