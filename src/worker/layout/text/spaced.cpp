#include "worker/layout/text/spaced.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <queue>
#include <utility>
#include <vector>

namespace spool::worker::layout {
namespace {

// These two bound the white space that a word can bring, whatever the page's size.
constexpr float last_column = 500;
constexpr float most_line_feeds = 5;

constexpr float no_place = std::numeric_limits<float>::max();

// Rounds down. NaN gives `least`.
std::size_t whole_between(float value, float least, float most) {
  return static_cast<std::size_t>(value > least ? std::min(value, most) : least);
}

// In a terminal, Chinese takes two and a mark none.
std::size_t columns_of(std::u32string_view text) {
  int columns = 0;
  for (const char32_t c : text) columns += utf8proc_charwidth(static_cast<utf8proc_int32_t>(c));
  return static_cast<std::size_t>(columns);
}

// A word's place, measured as that of a Span is.
struct WordPlace {
  const FlowWord* word = nullptr;
  float left = no_place;
  float right = -no_place;
  float baseline = 0;
  float size = 0;
};

WordPlace locate_word(const FlowWord& word) {
  const Span& span = *word.line->main;
  const Point direction = span.glyphs[span.glyphs.size() / 2].direction;
  WordPlace place{.word = &word, .baseline = span.baseline, .size = span.size};
  word.source->for_each_glyph([&](const Glyph& glyph, std::size_t /*at*/) {
    const float left = span.left + dot(glyph.origin - span.glyphs[0].origin, direction);
    place.left = std::min(place.left, left);
    place.right = std::max(place.right, left + glyph.advance);
  });
  return place;
}

// In points: what a column of text stands for. Half of all characters are narrower.
float column_width(std::span<const WordPlace> words) {
  constexpr float least = 0.1F;  // In ems, for glyphs that claim to have no width.
  std::vector<float> widths;
  for (const WordPlace& each : words) {
    const std::size_t columns = std::max<std::size_t>(columns_of(as_printed(*each.word)), 1);
    widths.insert(
        widths.end(), columns,
        std::max((each.right - each.left) / static_cast<float>(columns), least * each.size));
  }
  return median_of(widths);
}

// Words of a row that have only spaces between them, in reading order.
struct WordRun {
  std::span<WordPlace> words{};
  std::size_t row = 0;
  float left = 0;
  float right = 0;
  std::size_t length = 0;  // In columns.
  std::size_t column = 0;
};

// A number, which may have a sign or a currency.
bool is_amount(const WordRun& run) {
  constexpr std::size_t widest = 24;  // In columns.
  constexpr int most_letters = 3;
  int letters = 0;
  bool has_digit = false;
  for (const WordPlace& each : run.words) {
    for (const char32_t c : each.word->text) {
      const Kind kind = kind_of(c);
      has_digit = has_digit || kind == Kind::digit;
      if (is_letter(kind) && ++letters > most_letters) return false;
    }
  }
  return has_digit && run.length <= widest && std::isfinite(run.right);
}

// The words of one angle.
class TextGrid {
 public:
  explicit TextGrid(std::vector<WordPlace> words) : words_(std::move(words)) {
    face_reading_direction();
    find_rows();
    const float width = column_width(words_);
    find_columns(width);
    align_numbers(width);
  }

  void write(TextWriter& writer) const {
    std::size_t row = 0;
    std::size_t column = 0;
    for (const WordRun& run : runs_) {
      if (run.row != row) {
        row = run.row;
        column = 0;
        writer.add(line_feeds_[row], U'\n');
      }
      const bool follows = &run != runs_.data() && (&run - 1)->row == row;
      const std::size_t start = std::max(run.column, follows ? column + least_gap : 0);
      writer.add(start - column, U' ');
      column = start + run.length;
      for (const WordPlace& each : run.words) {
        if (&each != run.words.data()) writer.add(1, U' ');
        writer.add_characters(each.word->first, as_printed(*each.word));
      }
    }
  }

 private:
  static constexpr std::size_t least_gap = 2;  // In columns, so that it is never taken for a space.
  static constexpr float same_edge = 0.3F;     // In columns.

  // A line of Hebrew or Arabic begins on the right, where a viewer will show its start.
  void face_reading_direction() {
    std::ptrdiff_t lead = 0;
    for (const WordPlace& each : words_) {
      const Kind kind = each.word->source->main->kind;
      if (is_letter(kind)) lead += kind == Kind::right_to_left ? 1 : -1;
    }
    if (lead <= 0) return;
    for (WordPlace& each : words_) each.right = -std::exchange(each.left, -each.right);
  }

  void find_rows() {
    constexpr float row_height = 0.5F;  // In ems, between baselines that share a row.
    std::ranges::stable_sort(words_, {}, &WordPlace::baseline);
    WordPlace above = words_.front();
    for (auto first = words_.begin(); first != words_.end();) {
      const auto last = std::find_if(first + 1, words_.end(), [&](const WordPlace& each) {
        return each.baseline - first->baseline > row_height * std::min(each.size, first->size);
      });
      const float pitch = (first->baseline - above.baseline) / std::max(first->size, above.size);
      line_feeds_.push_back(whole_between(pitch, 1, most_line_feeds));
      above = *(last - 1);
      add_runs({first, last});
      first = last;
    }
  }

  void add_runs(std::span<WordPlace> row) {
    constexpr float widest_space = 0.8F;  // In ems.
    std::ranges::stable_sort(row, {}, &WordPlace::left);
    while (!row.empty()) {
      WordRun run{.row = line_feeds_.size() - 1, .left = row[0].left, .right = row[0].right};
      std::size_t count = 1;
      for (; count < row.size(); ++count) {
        const float em =
            std::max(row[count].word->source->main->size, row[count - 1].word->source->main->size);
        if (row[count].left - run.right >= widest_space * em) break;
        run.right = std::max(run.right, row[count].right);
      }
      run.words = row.first(count);
      // The lines of two cells that touch are read from the left, and each line in its own order.
      if (std::ranges::all_of(run.words, [&](const WordPlace& each) {
            return each.word->line == row[0].word->line || each.baseline != row[0].baseline;
          })) {
        std::ranges::sort(run.words, {}, &WordPlace::word);
      }
      run.length = count - 1;
      for (const WordPlace& each : run.words) run.length += columns_of(as_printed(*each.word));
      runs_.push_back(run);
      row = row.subspan(count);
    }
  }

  // Goes from left to right. Text that needs more columns than its width gives it pushes all that
  // lies to its right, in every row, so what starts at one place gets one column.
  void find_columns(float width) {
    std::vector<WordRun*> by_left;
    by_left.reserve(runs_.size());
    for (WordRun& run : runs_) by_left.push_back(&run);
    std::ranges::stable_sort(by_left, {}, &WordRun::left);
    const auto ends_later = [](const WordRun* a, const WordRun* b) { return a->right > b->right; };
    std::priority_queue<WordRun*, std::vector<WordRun*>, decltype(ends_later)> open(ends_later);
    const float margin = by_left.front()->left;
    float start = margin;
    float pushed = 0;
    std::size_t column = 0;
    std::size_t least = 0;
    for (WordRun* run : by_left) {
      if (run->left - start > same_edge * width) {
        start = run->left;
        for (; !open.empty() && open.top()->right <= start; open.pop()) {
          least = std::max(least, open.top()->column + open.top()->length + least_gap);
        }
        const float place = (start - margin) / width;
        pushed = std::max(pushed, static_cast<float>(least) - place);
        column = whole_between(std::round(place + pushed), 0, last_column);
      }
      run->column = column;
      open.push(run);
    }
  }

  // Amounts that end at one place end in one column, where their rows have room.
  void align_numbers(float width) {
    std::vector<WordRun*> numbers;
    for (WordRun& run : runs_) {
      if (is_amount(run)) numbers.push_back(&run);
    }
    std::ranges::stable_sort(numbers, {}, &WordRun::right);
    for (auto first = numbers.begin(), last = first; first != numbers.end(); first = last) {
      std::size_t end = 0;
      for (; last != numbers.end() && (*last)->right - (*first)->right <= same_edge * width;
           ++last) {
        end = std::max(end, (*last)->column + (*last)->length);
      }
      for (WordRun* run : std::span(first, last)) {
        const bool ends_row = run == &runs_.back() || run[1].row != run->row;
        if (ends_row || end + least_gap <= run[1].column) run->column = end - run->length;
      }
    }
  }

  std::vector<WordPlace> words_;
  std::vector<WordRun> runs_;            // Row by row.
  std::vector<std::size_t> line_feeds_;  // Before each row.
};

}  // namespace

std::u32string_view as_printed(const FlowWord& word) {
  return word.source->text.ends_with(soft_hyphen) ? word.text : word.source->text;
}

void write_in_place(const Flow& flow, TextWriter& writer) {
  std::map<int, std::vector<WordPlace>> by_angle;
  for (const FlowWord& word : flow.words) {
    by_angle[word.line->main->angle].push_back(locate_word(word));
  }
  std::vector<std::vector<WordPlace>> groups;
  groups.reserve(by_angle.size());
  for (auto& [angle, words] : by_angle) groups.push_back(std::move(words));
  std::ranges::stable_sort(groups, std::greater(), [](const auto& words) { return words.size(); });
  for (std::vector<WordPlace>& words : groups) {
    if (&words != groups.data()) writer.add(1, U'\n');
    TextGrid(std::move(words)).write(writer);
    writer.add(1, U'\n');
  }
}

void write_code(std::span<const FlowWord> words, TextWriter& writer) {
  if (words.empty()) return;
  constexpr float least_pitch = 0.9F;   // In ems. Closer lines set no measure.
  constexpr float widest_pitch = 1.6F;  // In ems. Listings are not double-spaced.
  constexpr float rounding = 0.4F;      // Of a column or a line.
  std::vector<WordPlace> places;
  places.reserve(words.size());
  float pitch = widest_pitch * words[0].line->main->size;
  for (const FlowWord& word : words) {
    const WordPlace place = locate_word(word);
    const float step = places.empty() ? 0 : place.baseline - places.back().baseline;
    if (step > least_pitch * place.size) pitch = std::min(pitch, step);
    places.push_back(place);
  }
  const float width = column_width(places);
  const float margin = std::ranges::min(places, {}, &WordPlace::left).left;
  const auto add_spaces = [&](float gap, float least) {
    writer.add(whole_between(gap / width + rounding, least, last_column), U' ');
  };
  for (std::size_t at = 0; at < places.size(); ++at) {
    const WordPlace& place = places[at];
    const Break before = at == 0 ? Break::line : place.word->before;
    if (before == Break::space) add_spaces(place.left - places[at - 1].right, 1);
    if (before >= Break::line) {
      if (at > 0) {
        const float lines = (place.baseline - places[at - 1].baseline) / pitch;
        writer.add(whole_between(lines + rounding, 1, most_line_feeds), U'\n');
      }
      add_spaces(place.word->line->left - margin, 0);
    }
    writer.add_characters(place.word->first, place.word->text);
  }
}

}  // namespace spool::worker::layout
