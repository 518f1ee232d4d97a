#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "worker/layout/tables/grid.hpp"

namespace spool::worker::layout {
namespace {

constexpr std::size_t most_head_lines = 10;

const Phrase* phrase_in(const std::vector<Phrase>& phrases, std::size_t column) {
  const auto found = std::ranges::lower_bound(phrases, column, {}, &Phrase::last_column);
  return found != phrases.end() && found->first_column <= column ? &*found : nullptr;
}

class HeadFinder {
 public:
  explicit HeadFinder(Grid& grid) : grid_(grid), lines_(grid.lines), texts_(grid.texts) {}

  void run() {
    std::size_t most = 0;
    while (most < std::min(most_head_lines, lines_.size() - 1) && !is_next_stub(most)) ++most;
    grid_.head_lines = lines_above_rule(most);
    if (grid_.head_lines == 0) grid_.head_lines = lines_above_records(most);
    while (grid_.head_lines > 1 && heads_rows(grid_.head_lines - 1)) --grid_.head_lines;
    for (std::size_t below = grid_.head_lines; below > 1; --below) widen_heads(below - 2);
    part_head();
  }

 private:
  // Two stubs that are too far apart to be lines of one cell are not both in the head.
  bool is_next_stub(std::size_t at) const {
    constexpr float widest_head_leading = 1.6F;  // In ems.
    return at > 0 && lines_[at].has_stub() && lines_[at - 1].has_stub() &&
           !grid_.is_under_rule(at) && lines_[at - 1].phrases.size() > 1 &&
           !lines_[at].phrases[0].runs_on() &&
           lines_[at].baseline - lines_[at - 1].baseline > widest_head_leading * lines_[at].size;
  }

  // Such as "Assets:", between the heads and the first stripe.
  bool heads_rows(std::size_t at) const {
    const PhraseLine& line = lines_[at];
    return grid_.ruled_columns == 0 && line.phrases.size() == 1 && line.has_stub() &&
           (line.phrases[0].back().text == U":" || grid_.is_under_rule(at) || heads_stubs(at));
  }

  // Two lone stubs in a row, of which the upper is under the rule of the head.
  bool heads_stubs(std::size_t at) const {
    return at > 1 && lines_[at - 1].phrases.size() == 1 && lines_[at - 1].has_stub() &&
           grid_.is_under_rule(at - 1);
  }

  bool is_under_full_rule(std::size_t at) const {
    for (std::size_t band = lines_[at - 1].band; band < lines_[at].band; ++band) {
      const Border& border = grid_.row_borders[band];
      if (std::ranges::all_of(
              texts_, [&](const Interval& text) { return border.is_ruled_at(text.middle()); })) {
        return true;
      }
    }
    return false;
  }

  // The head ends at the first rule across the table above which most columns have been named.
  std::size_t lines_above_rule(std::size_t most) const {
    constexpr std::size_t named_percent = 75;
    std::vector<bool> named(grid_.columns());
    std::size_t records = 0;  // One line of a head may look like one.
    std::size_t head = 0;
    bool any_spans = false;
    for (std::size_t at = 0; at < most; ++at) {
      if (lines_[at].is_record() && (++records > 1 || head > 0)) break;
      for (const Phrase& phrase : lines_[at].phrases) {
        if (!phrase.spans_columns()) named[phrase.first_column] = true;
        any_spans = any_spans || phrase.spans_columns();
      }
      if (!is_under_full_rule(at + 1)) continue;
      head = at + 1;
      const auto count = static_cast<std::size_t>(std::count(named.begin() + 1, named.end(), true));
      if (100 * count >= named_percent * (named.size() - 1) || (!any_spans && count > 1)) break;
    }
    const bool above_total =
        records > 0 && grid_.ruled_columns == 0 && 2 * head > lines_.size() + 2;
    return above_total ? 0 : head;
  }

  // Without a rule, it ends at the first record or heading, or else at the next stub.
  std::size_t lines_above_records(std::size_t most) const {
    constexpr std::size_t most_stub_lines = 2;
    if (lines_[0].is_record()) return lines_[0].phrases.back().front().font->bold ? 1 : 0;
    std::size_t stubs = lines_[0].has_stub() ? 1 : 0;
    for (std::size_t at = 1; at <= most && stubs <= most_stub_lines; ++at) {
      const PhraseLine& line = lines_[at];
      if (line.is_record() ||
          (line.has_stub() && line.phrases.size() == 1 && stubs < most_stub_lines))
        return at;
      stubs += line.has_stub() ? 1 : 0;
    }
    std::size_t head = 1;
    while (head < most && !lines_[head].has_stub() && !lines_[head].has_figures()) ++head;
    return head;
  }

  // A head spans the columns that the rule under it does, or else those that it is centred over.
  void widen_heads(std::size_t at) {
    std::vector<Phrase>& phrases = lines_[at].phrases;
    for (std::size_t index = 0; index < phrases.size(); ++index) {
      Phrase& phrase = phrases[index];
      if (phrase.first_column == 0) continue;
      std::size_t low = phrase.first_column;
      std::size_t high = phrase.last_column;
      const std::size_t floor = index > 0 ? phrases[index - 1].last_column + 1 : 1;
      const std::size_t ceiling =
          index + 1 < phrases.size() ? phrases[index + 1].first_column : grid_.columns();
      const auto is_open = [&](std::size_t border) {
        return !grid_.column_borders[border].is_ruled_at(lines_[at].middle());
      };
      while (low > floor && is_open(low - 1)) --low;
      while (high + 1 < ceiling && is_open(high)) ++high;
      const bool between_walls =
          !is_open(low - 1) && (high + 1 == grid_.columns() || !is_open(high));
      const Interval* rule = rule_under(at, phrase);
      const bool shared = rule != nullptr &&
                          ((index > 0 && phrases[index - 1].middle() > rule->from) ||
                           (index + 1 < phrases.size() && phrases[index + 1].middle() < rule->to));
      if (rule != nullptr) {
        while (low < phrase.first_column && texts_[low].middle() < rule->from) ++low;
        while (high > phrase.last_column && texts_[high].middle() > rule->to) --high;
      }
      if (rule != nullptr && !shared) {
        phrase.first_column = low;
        phrase.last_column = high;
      } else if (rule != nullptr || between_walls || phrase.spans_columns() ||
                 !is_over_own_column(at, phrase)) {
        centre_within(phrase, low, high);
      }
    }
  }

  // Within the head, and with no other text between.
  const Interval* rule_under(std::size_t at, const Phrase& phrase) const {
    for (std::size_t below = at + 1; below < grid_.head_lines; ++below) {
      for (std::size_t band = lines_[below - 1].band; band < lines_[below].band; ++band) {
        if (const Interval* rule = grid_.row_borders[band].rule_at(phrase.middle())) return rule;
      }
      const std::vector<Phrase>& others = lines_[below].phrases;
      if (phrase_in(others, phrase.first_column) != nullptr) break;
    }
    return nullptr;
  }

  bool is_over_own_column(std::size_t at, const Phrase& phrase) const {
    const Phrase* under = phrase_in(lines_[at + 1].phrases, phrase.first_column);
    if (under != nullptr && under->spans_columns()) return false;
    const Interval& text = texts_[phrase.first_column];
    return phrase.middle() > text.from && phrase.middle() < text.to;
  }

  // The widest range of columns that has the phrase in its middle.
  void centre_within(Phrase& phrase, std::size_t low, std::size_t high) const {
    constexpr float off_centre = 1.2F;  // In ems.
    constexpr float off_share = 0.05F;  // Of the width, if that is more.
    std::size_t first = phrase.first_column;
    std::size_t last = phrase.last_column;
    while (true) {
      const float off = (texts_[first].from + texts_[last].to) / 2 - phrase.middle();
      if (std::abs(off) <
          std::max(off_centre * grid_.em, off_share * (texts_[last].to - texts_[first].from))) {
        phrase.first_column = first;
        phrase.last_column = last;
      }
      if (off > 0 ? first == low : last == high) return;
      off > 0 ? --first : ++last;
    }
  }

  // A row of the head ends where narrower heads come under one that spans columns.
  void part_head() {
    std::vector<const Phrase*> above(grid_.columns());
    for (std::size_t at = 0; at < grid_.head_lines; ++at) {
      const std::vector<Phrase>& phrases = lines_[at].phrases;
      for (std::size_t index = 1; index < phrases.size(); ++index) {
        const Phrase* over = above[phrases[index].first_column];
        if (over != nullptr && over == above[phrases[index - 1].last_column] &&
            phrases[index].first_column > phrases[index - 1].last_column) {
          lines_[at].starts_row = true;
        }
      }
      if (at > 0 && (lines_[at].starts_row || grid_.is_under_rule(at)))
        std::ranges::fill(above, nullptr);
      for (const Phrase& phrase : phrases) {
        if (!phrase.spans_columns()) continue;
        for (std::size_t c = phrase.first_column; c <= phrase.last_column; ++c) above[c] = &phrase;
      }
    }
    if (grid_.head_lines < lines_.size()) lines_[grid_.head_lines].starts_row = true;
  }

  Grid& grid_;
  std::vector<PhraseLine>& lines_;
  const std::vector<Interval>& texts_;
};

}  // namespace

void find_head(Grid& grid) { HeadFinder(grid).run(); }

}  // namespace spool::worker::layout
