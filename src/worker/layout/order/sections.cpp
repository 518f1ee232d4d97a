#include "worker/layout/order/sections.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

namespace spool::worker::layout {
namespace {

// In ems.
constexpr float cell_gap = 1.5F;         // The widest spaces of a justified line are narrower.
constexpr float clear_word_gap = 0.15F;  // Only for counting words, so in doubt there is none.

bool is_at_least(int percent, auto part, auto whole) {
  return 100 * static_cast<std::int64_t>(part) >= percent * static_cast<std::int64_t>(whole);
}

// The text of one row that lies next to the gutter, up to the next wide gap.
struct RowPart {
  float width = 0;  ///< In ems.
  int glyphs = 0;
  int letters = 0;
  int digits = 0;
  int words = 0;
  Kind first = Kind::other;  ///< Of its first letter or digit.

  bool is_wordy() const {
    // The narrowest columns of a newspaper have these.
    constexpr int fewest_words = 3;
    constexpr float least_width = 6;
    constexpr int letter_percent = 60;  // The rest may be figures and punctuation.
    return words >= fewest_words && width >= least_width &&
           is_at_least(letter_percent, letters, glyphs);
  }
};

bool is_wide_gap(const Span& left, const Span& right) {
  return right.left - left.right > cell_gap * std::max(left.size, right.size);
}

RowPart describe(std::span<const Span* const> spans) {
  RowPart cell{.width = (spans.back()->right - spans.front()->left) / spans.front()->size};
  const Glyph* previous = nullptr;
  // Some scripts have no spaces, so a long stretch of them counts as several words.
  constexpr int longest_word = 7;  // In letters.
  constexpr int letters_in_ideograph = 3;
  int unspaced = 0;
  for (const Span* span : spans) {
    for (const Glyph& glyph : span->glyphs) {
      ++cell.glyphs;
      cell.letters += is_letter(glyph.kind) || glyph.text[0] == replacement_character ? 1 : 0;
      cell.digits += glyph.kind == Kind::digit ? 1 : 0;
      if (cell.first == Kind::other && is_alphanumeric(glyph.kind)) cell.first = glyph.kind;
      unspaced += glyph.kind == Kind::wide       ? letters_in_ideograph
                  : glyph.kind == Kind::caseless ? 1
                                                 : 0;
      if (previous == nullptr || previous->space_after || unspaced > longest_word ||
          dot(glyph.origin - previous->end(), glyph.direction) > clear_word_gap * glyph.size) {
        ++cell.words;
        unspaced = 0;
      }
      previous = &glyph;
    }
  }
  return cell;
}

// What lies on one side of a gutter.
struct Side {
  Side(Spans all, bool is_left) : spans(std::move(all)), rows(rows_by_position(spans)) {
    inner.reserve(rows.size());
    for (const Row& row : rows) {
      auto from = row.begin();
      auto to = end_of_cell(from, row);
      while (is_left && to != row.end()) to = end_of_cell(from = to, row);
      inner.push_back(describe({from, to}));
    }
  }

  static Row::const_iterator end_of_cell(Row::const_iterator from, const Row& row) {
    const auto last = std::adjacent_find(
        from, row.end(), [](const Span* a, const Span* b) { return is_wide_gap(*a, *b); });
    return last == row.end() ? last : last + 1;
  }

  // All of them. In a wide table that takes long, and is seldom needed.
  std::vector<RowPart> cells() const {
    std::vector<RowPart> all;
    for (const Row& row : rows) {
      for (auto from = row.begin(), to = from; from != row.end(); from = to) {
        to = end_of_cell(from, row);
        all.push_back(describe({from, to}));
      }
    }
    return all;
  }

  bool is_mostly_table() const {
    const auto lines =
        static_cast<std::size_t>(std::ranges::count_if(spans, &Span::stands_for_table));
    return 2 * lines > rows.size();
  }

  // Running text fills its lines, and in a script with capitals many of them start without one.
  bool is_prose() const {
    constexpr std::size_t measure_percentile = 75;  // Above short lines, below overlong ones.
    constexpr float full_line = 0.72F;              // Of the measure. Ragged lines reach it.
    constexpr int full_percent = 60;                // The others end or head paragraphs.
    // Lines that go on with a sentence. A table has a few by chance.
    constexpr std::size_t fewest_running_on = 8;
    constexpr int running_on_percent = 25;
    if (inner.size() < 2) return false;
    std::vector<float> widths;
    for (const RowPart& cell : inner) widths.push_back(cell.width);
    std::ranges::sort(widths);
    const float measure = widths[widths.size() * measure_percentile / 100];
    const auto is_full = [&](const RowPart& cell) {
      return cell.is_wordy() && cell.width > full_line * measure;
    };
    const auto full = std::ranges::count_if(inner, is_full);
    const auto lower = std::ranges::count(inner, Kind::lower, &RowPart::first);
    const auto upper = std::ranges::count(inner, Kind::upper, &RowPart::first);
    // The last line may be short.
    if (is_at_least(full_percent, full, inner.size() - 1) && 2 * lower >= upper) return true;
    // A long column may also hold headings, lists and tables.
    std::size_t running_on = 0;
    for (std::size_t at = 1; at < inner.size(); ++at) {
      if (is_full(inner[at - 1]) && inner[at].first == Kind::lower) ++running_on;
    }
    return running_on >= fewest_running_on &&
           is_at_least(running_on_percent, running_on, inner.size());
  }

  Spans spans;
  std::vector<Row> rows;
  std::vector<RowPart> inner;  ///< The cells next to the gutter.
};

// The share of the shorter side's rows that go on across the gutter.
float alignment(const Side& left, const Side& right) {
  constexpr float same_baseline = 0.3F;  // In ems. Cells in different fonts differ by less.
  int shared = 0;
  for (auto a = left.rows.begin(), b = right.rows.begin();
       a != left.rows.end() && b != right.rows.end();) {
    const Span& end = *a->back();
    const Span& start = *b->front();
    if (std::abs(end.baseline - start.baseline) < same_baseline * end.size) ++shared;
    ++(end.baseline < start.baseline ? a : b);
  }
  return static_cast<float>(shared) /
         static_cast<float>(std::min(left.rows.size(), right.rows.size()));
}

// A table that is drawn one column at a time differs from lists side by side only in its cells,
// which are numbers or single words.
bool is_table_drawn_by_columns(const Side& left, const Side& right, const Spans& drawn) {
  const auto [fewer, more] = std::minmax({left.rows.size(), right.rows.size()});
  constexpr std::size_t fewest_rows = 3;  // A head and two more.
  // Of a column of numbers. The rest are heads and notes, and those on the right are surer.
  constexpr int number_percent = 70;
  constexpr int value_percent = 80;
  // A table of words alone needs more rows to be told, and a longer one is an index.
  constexpr std::size_t fewest_word_rows = 4;
  constexpr std::size_t most_word_rows = 30;
  constexpr float least_row_pitch = 1.3F;  // In ems.
  if (fewer < fewest_rows || 2 * fewer < more || left.is_prose() || right.is_prose()) return false;
  std::size_t steps_across = 0;
  for (std::size_t at = 1; at < drawn.size(); ++at) {
    if (share_a_row(*drawn[at - 1], *drawn[at]) && is_wide_gap(*drawn[at - 1], *drawn[at])) {
      ++steps_across;
    }
  }
  const auto is_number = [](const RowPart& cell) { return cell.digits > cell.letters; };
  const auto numbers = [&](const std::vector<RowPart>& cells) {
    return static_cast<std::size_t>(std::ranges::count_if(cells, is_number));
  };
  const std::vector<RowPart> on_left = left.cells();
  const std::vector<RowPart> on_right = right.cells();
  // Numbers alone on one side have their labels on the other, however those are drawn.
  if (is_at_least(number_percent, numbers(on_left), on_left.size()) &&
      on_left.size() == left.rows.size()) {
    return true;
  }
  if (is_at_least(value_percent, numbers(on_right), on_right.size())) return true;
  if (2 * steps_across > fewer) return false;  // Tables side by side.
  int words = 0;
  for (const std::vector<RowPart>* side : {&on_left, &on_right}) {
    for (const RowPart& cell : *side) words += cell.words;
  }
  const std::size_t cells = on_left.size() + on_right.size();
  if (is_at_least(number_percent, numbers(on_left) + numbers(on_right), more)) return true;
  // The lines of one narrow cell are single words too, but lie closer together than rows do.
  const Span& top = *left.rows.front()[0];
  const float pitch = (left.rows.back()[0]->baseline - top.baseline) / static_cast<float>(more - 1);
  return more == fewer && more >= fewest_word_rows && more <= most_word_rows &&
         pitch > least_row_pitch * top.size && static_cast<std::size_t>(words) < 2 * cells;
}

// Leaves out a running head or foot, which is one line that is set apart and drawn in one go.
void trim(Gutter& gutter, const std::vector<Band>& bands) {
  // In ems.
  constexpr float tallest_line = 1.5F;
  constexpr float least_gap = 1.6F;  // More than an empty line leaves.
  const auto stands_apart = [](const Band& band, float gap) {
    const float size = band.spans.front()->size;
    const auto [first, last] = std::ranges::minmax(band.spans, {}, &Span::rank);
    return band.bottom - band.top < tallest_line * size && gap > least_gap * size &&
           last->rank - first->rank < band.spans.size() + 2;
  };
  const auto gap_above = [&](std::size_t at) { return bands[at].top - bands[at - 1].bottom; };
  if (gutter.last - gutter.first > 1 &&
      stands_apart(bands[gutter.first], gap_above(gutter.first + 1))) {
    ++gutter.first;
  }
  if (gutter.last - gutter.first > 1 &&
      stands_apart(bands[gutter.last - 1], gap_above(gutter.last - 1))) {
    --gutter.last;
  }
}

// Cuts the bands wherever the file finishes what is above, and then changes sides to go on. A long
// jump, as to a heading that is drawn last, does not prevent a cut.
std::vector<Spans> stacked_parts(const Gutter& gutter, const std::vector<Band>& bands,
                                 const Spans& drawn) {
  constexpr float long_jump = 6;  // In ems: about five lines, the height of a tall cell.
  struct Steps {
    int near = 0;
    int far = 0;
    int near_and_across = 0;
    int far_and_across = 0;
  };
  // Of the steps that cross the top of each band, as differences from the band before.
  std::vector<Steps> changes(gutter.last - gutter.first + 1);
  for (std::size_t at = 1; at < drawn.size(); ++at) {
    const Span& from = *drawn[at - 1];
    const Span& to = *drawn[at];
    const bool near =
        std::abs(to.baseline - from.baseline) < long_jump * std::min(from.size, to.size);
    const bool across =
        to.baseline > from.baseline && (from.left < gutter.right) != (to.left < gutter.right);
    const auto [upper, lower] = std::minmax({band_of(from, bands), band_of(to, bands)});
    for (const auto& [band, change] : {std::pair(upper, 1), std::pair(lower, -1)}) {
      Steps& steps = changes[band + 1 - gutter.first];
      (near ? steps.near : steps.far) += change;
      if (across) (near ? steps.near_and_across : steps.far_and_across) += change;
    }
  }
  std::vector<Spans> parts(1);
  Steps steps;
  for (std::size_t at = gutter.first; at < gutter.last; ++at) {
    const Steps& change = changes[at - gutter.first];
    steps = {steps.near + change.near, steps.far + change.far,
             steps.near_and_across + change.near_and_across,
             steps.far_and_across + change.far_and_across};
    if (steps.near == 1 ? steps.near_and_across == 1
                        : steps.near == 0 && steps.far == 1 && steps.far_and_across == 1) {
      parts.emplace_back();
    }
    parts.back().insert(parts.back().end(), bands[at].spans.begin(), bands[at].spans.end());
  }
  return parts;
}

// Whether most parts are finished before the next one is begun.
bool are_drawn_in_turn(const std::vector<Spans>& parts) {
  std::size_t in_turn = 0;
  for (std::size_t at = 1; at < parts.size(); ++at) {
    const Span* end = std::ranges::max(parts[at - 1], {}, &Span::rank);
    if (end->rank < std::ranges::min(parts[at], {}, &Span::rank)->rank) ++in_turn;
  }
  return 2 * in_turn >= parts.size() - 1;
}

// Whether the file draws hardly any two lines of a text one after the other.
bool is_drawn_at_random(const Spans& drawn) {
  constexpr std::size_t spans_per_chance_step = 8;  // A random order has fewer such steps.
  std::size_t next_lines = 0;
  for (std::size_t at = 1; at < drawn.size(); ++at) {
    next_lines +=
        steps_to_next_line(*drawn[at - 1], *drawn[at]) && drawn[at]->right > drawn[at - 1]->left
            ? 1
            : 0;
  }
  return spans_per_chance_step * next_lines < drawn.size();
}

std::optional<int> number_in(const Span& span) {
  constexpr std::size_t most_digits = 5;
  if (span.glyphs.size() > most_digits) return std::nullopt;
  int number = 0;
  for (const Glyph& glyph : span.glyphs) {
    if (glyph.text[0] < U'0' || glyph.text[0] > U'9') return std::nullopt;
    number = 10 * number + static_cast<int>(glyph.text[0] - U'0');
  }
  return number;
}

// Whether most lines end at one edge, or some begin a sentence that the next line goes on with.
bool lines_run_on(const std::vector<Row>& rows) {
  constexpr float same_edge = 0.2F;      // In ems.
  constexpr int justified_percent = 60;  // The others end paragraphs.
  constexpr int fewest_sentences = 2;
  const auto starts_sentence = [](const Glyph& before, const Glyph& glyph) {
    return glyph.kind == Kind::upper && before.text[0] == U'.';
  };
  float edge = rows[0].back()->right;
  for (const Row& row : rows) edge = std::max(edge, row.back()->right);
  int full = 0;
  int sentences = 0;
  for (std::size_t at = 0; at + 1 < rows.size(); ++at) {
    const Span& line = *rows[at].back();
    full += line.right > edge - same_edge * line.size ? 1 : 0;
    if (rows[at + 1][0]->glyphs[0].kind == Kind::lower && line.glyphs.back().text[0] != U'.' &&
        std::ranges::adjacent_find(line.glyphs, starts_sentence) != line.glyphs.end()) {
      ++sentences;
    }
  }
  return sentences >= fewest_sentences || is_at_least(justified_percent, full, rows.size());
}

// Drafts, laws and court papers number their lines in the margin. Unlike those of a table's rows,
// these numbers count the lines of running text.
bool are_line_numbers(Spans numbers, const Spans& text, bool text_is_left) {
  constexpr std::size_t fewest_numbers = 3;
  constexpr std::size_t page_of_numbers = 20;  // Few lists have so many.
  constexpr float smaller_type = 0.9F;         // Of the text's size.
  if (numbers.size() < fewest_numbers || text.empty() ||
      !std::ranges::all_of(numbers,
                           [](const Span* span) { return number_in(*span).has_value(); })) {
    return false;
  }
  std::ranges::sort(numbers, {}, &Span::baseline);
  const auto value = [&](std::size_t at) { return number_in(*numbers[at]).value_or(0); };
  const int step = value(1) - value(0);
  for (std::size_t at = 1; at < numbers.size(); ++at) {
    if (step < 1 || value(at) - value(at - 1) != step) return false;
  }
  const Side side(text, text_is_left);
  const auto counted = std::ranges::count_if(side.rows, [&](const Row& row) {
    return row[0]->bottom() > numbers.front()->top() && row[0]->top() < numbers.back()->bottom();
  });
  // Formulas and headings may go uncounted, but not the further lines of every numbered item.
  constexpr int counted_percent = 75;
  constexpr int one_cell_percent = 85;  // Of the cells, which are each a whole line.
  const bool breaks_a_word = std::ranges::any_of(side.rows, [](const Row& row) {
    const std::span glyphs = row.back()->glyphs;
    return glyphs.size() > 1 && is_hyphen(glyphs.back().text.back()) &&
           is_letter(glyphs[glyphs.size() - 2].kind);
  });
  const int lines = value(numbers.size() - 1) - value(0) + 1;
  if (!is_at_least(counted_percent, lines, counted) ||
      !is_at_least(one_cell_percent, side.rows.size(), side.cells().size()) || !side.is_prose()) {
    return false;
  }
  if (breaks_a_word) return true;
  // A list has one number for each item, and none beside an empty line.
  const bool unlike_a_list =
      step > 1 ? is_at_least(counted_percent, counted, lines) : counted < lines;
  return (numbers.size() >= page_of_numbers ||
          numbers[0]->size < smaller_type * median_size(text)) &&
         (unlike_a_list || lines_run_on(side.rows));
}

// The numbers come before their text, or after it if they are on its right.
std::optional<Section> numbered_lines_at(const Gutter& gutter, const std::vector<Band>& bands) {
  std::vector<Spans> sides(2);
  bool has_text[2] = {};
  for (std::size_t at = gutter.first; at < gutter.last; ++at) {
    for (const Span* span : bands[at].spans) {
      const std::size_t side = span->left < gutter.right ? 0 : 1;
      has_text[side] = has_text[side] || !number_in(*span);
      if (has_text[0] && has_text[1]) return std::nullopt;
      sides[side].push_back(span);
    }
  }
  if (!are_line_numbers(sides[0], sides[1], false) && !are_line_numbers(sides[1], sides[0], true)) {
    return std::nullopt;
  }
  return Section{Section::Reading::columns, gutter.first, gutter.last, std::move(sides)};
}

}  // namespace

std::optional<Section> section_at(Gutter gutter, const std::vector<Band>& bands) {
  if (auto numbered = numbered_lines_at(gutter, bands)) return numbered;
  const std::size_t height = gutter.last - gutter.first;
  trim(gutter, bands);
  if (gutter.last - gutter.first < height) {
    if (auto numbered = numbered_lines_at(gutter, bands)) return numbered;
  }
  Spans drawn;
  for (std::size_t at = gutter.first; at < gutter.last; ++at) {
    drawn.insert(drawn.end(), bands[at].spans.begin(), bands[at].spans.end());
  }
  sort_by_rank(drawn);
  const auto is_left = [&](const Span* span) { return span->left < gutter.right; };
  Spans sides[2];
  std::size_t side_changes = 0;
  for (std::size_t at = 0; at < drawn.size(); ++at) {
    sides[is_left(drawn[at]) ? 0 : 1].push_back(drawn[at]);
    if (at > 0 && is_left(drawn[at]) != is_left(drawn[at - 1])) ++side_changes;
  }
  if (sides[0].empty() || sides[1].empty()) return std::nullopt;
  const Side left(std::move(sides[0]), true);
  const Side right(std::move(sides[1]), false);
  const auto [fewer, more] = std::minmax({left.rows.size(), right.rows.size()});
  if (more < 2 || left.rows.front()[0]->top() > right.rows.back()[0]->bottom() ||
      right.rows.front()[0]->top() > left.rows.back()[0]->bottom()) {
    return std::nullopt;
  }

  const bool from_the_right = right_to_left_lead(drawn) > 0;
  const bool interleaved = side_changes > 2 && side_changes >= fewer;
  const auto section = [&](Section::Reading reading, std::vector<Spans> parts) {
    return Section{reading, gutter.first, gutter.last, std::move(parts),
                   reading != Section::Reading::stacked && !interleaved};
  };
  const auto columns = [&] {
    return section(Section::Reading::columns,
                   {(from_the_right ? right : left).spans, (from_the_right ? left : right).spans});
  };
  const float aligned = alignment(left, right);
  const int prose = (left.is_prose() ? 1 : 0) + (right.is_prose() ? 1 : 0);
  // The spaces of a few justified lines can line up by chance.
  constexpr std::size_t most_lines_by_chance = 3;
  const bool wide = gutter.right - gutter.left > cell_gap * drawn[0]->size;
  const bool clear = fewer > most_lines_by_chance || (wide && more >= most_lines_by_chance);
  // Shares of rows that go on across the gutter. Nearly all of a table's do.
  constexpr float unaligned = 0.4F;
  constexpr float aligned_as_table = 0.8F;
  if (interleaved && clear && prose >= (aligned < unaligned ? 1 : 2)) return columns();
  // No row goes on from a whole table to what stands beside it.
  if (interleaved && (left.is_mostly_table() || right.is_mostly_table())) return columns();
  if (auto parts = stacked_parts(gutter, bands, drawn); parts.size() > 1) {
    if (clear && prose == 2 && !are_drawn_in_turn(parts)) return columns();
    return section(Section::Reading::stacked, std::move(parts));
  }
  if (aligned > aligned_as_table && (interleaved ? 2 * fewer >= more && is_drawn_at_random(drawn)
                                                 : is_table_drawn_by_columns(left, right, drawn))) {
    return section(Section::Reading::lines, {drawn});
  }
  const bool drawn_so = side_changes == 1 && is_left(drawn[0]) != from_the_right;
  if (drawn_so || (!interleaved && fewer >= 2)) return columns();
  return std::nullopt;
}

}  // namespace spool::worker::layout
