#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "worker/layout/tables/grid.hpp"

namespace spool::worker::layout {
namespace {

// A stretch across the table, and how many lines have text in it.
struct Cover : Interval {
  int lines = 0;
};

std::vector<Cover> cover_of(const std::vector<Interval>& phrases) {
  std::vector<std::pair<float, int>> edges;
  for (const Interval& phrase : phrases) {
    edges.emplace_back(phrase.from, 1);
    edges.emplace_back(phrase.to, -1);
  }
  std::ranges::sort(edges);
  std::vector<Cover> cover;
  int lines = 0;
  for (std::size_t at = 0; at + 1 < edges.size(); ++at) {
    lines += edges[at].second;
    if (edges[at + 1].first > edges[at].first) {
      cover.push_back({{edges[at].first, edges[at + 1].first}, lines});
    }
  }
  return cover;
}

// A gutter is a dip in the cover. Spanning heads and long labels may cross it, if they are no more
// than half of the lines on either side.
std::vector<Cover> dips_in(const std::vector<Cover>& cover) {
  std::vector<Cover> dips;
  int peak = 0;
  const Cover* lowest = nullptr;
  for (const Cover& next : cover) {
    if (lowest != nullptr && 2 * lowest->lines <= std::min(peak, next.lines) && next.lines > 0) {
      dips.push_back(*lowest);
      peak = 0;
    }
    if (next.lines >= peak) {
      peak = next.lines;
      lowest = nullptr;
    } else if (lowest == nullptr || next.lines < lowest->lines ||
               (next.lines == lowest->lines && next.length() > lowest->length())) {
      lowest = &next;
    }
  }
  return dips;
}

// For each border, the lines that have a phrase of their own in the column on either side.
std::vector<int> witnesses_of(std::span<const Border> borders, const Grid& grid) {
  std::vector<int> witnesses(borders.size());
  std::vector<float> last_seen(borders.size() + 1, grid.area.top - 2 * grid.em);
  for (const PhraseLine& line : grid.lines) {
    std::size_t previous = last_seen.size();
    for (const Phrase& phrase : line.phrases) {
      const std::size_t column = borders_before(borders, phrase.middle());
      if (std::exchange(previous, column) == column) continue;
      const auto is_beside = [&](std::size_t other) {
        return line.baseline - last_seen[other] < staggered_pitch * grid.em;
      };
      if (column > 0 && is_beside(column - 1)) ++witnesses[column - 1];
      if (column < borders.size() && is_beside(column + 1)) ++witnesses[column];
      last_seen[column] = line.baseline;
    }
  }
  return witnesses;
}

// A further line of a cell starts where the one above does. It may be longer than all first lines.
bool is_flush_under(const Phrase& phrase, const PhraseLine& above) {
  constexpr float same_edge = 0.1F;  // In ems.
  const float slack = same_edge * phrase.size;
  const auto upper =
      std::ranges::lower_bound(above.phrases, phrase.from - slack, {}, &Phrase::from);
  return upper != above.phrases.end() && upper->from < phrase.from + slack &&
         !upper->spans_columns();
}

}  // namespace

void add_gutters(Grid& grid) {
  constexpr float narrowest = 0.1F;  // In ems. A head may nearly reach the next column.
  std::vector<Border>& borders = grid.column_borders;
  const bool has_rules = !borders.empty();
  std::vector<std::vector<Interval>> between_rules(borders.size() + 1);
  std::vector<int> lines_in(between_rules.size());
  for (const PhraseLine& line : grid.lines) {
    std::size_t previous = between_rules.size();
    // A line alone tells nothing of columns, and may be a title across them.
    if (line.phrases.size() == 1 && !has_rules) continue;
    for (const Phrase& phrase : line.phrases) {
      const float inset = std::min(phrase.length() / 2, phrase.size / 2);
      const std::size_t column = borders_before(borders, phrase.from + inset);
      if (column != borders_before(borders, phrase.to - inset)) continue;
      between_rules[column].push_back(phrase);
      lines_in[column] += std::exchange(previous, column) != column ? 1 : 0;
    }
  }
  std::vector<std::pair<Border, int>> all;  // With the witnesses that each needs.
  for (std::size_t at = 0; at < between_rules.size(); ++at) {
    const std::vector<Cover> cover = cover_of(between_rules[at]);
    for (const Cover& dip : dips_in(cover)) {
      if (dip.length() < narrowest * grid.em) continue;
      // Where rules part columns, a gutter must be beyond doubt: justified cells have wide spaces.
      constexpr int fewest_between_rules = 3;
      constexpr int witnesses_for_a_crossing = 3;
      const int needed =
          std::max({fewest_between_rules, witnesses_for_a_crossing * dip.lines, lines_in[at] / 2});
      all.emplace_back(Border{dip}, has_rules ? needed : std::max(1, dip.lines));
    }
    if (at < borders.size()) all.emplace_back(std::move(borders[at]), 0);
  }
  borders.clear();
  for (const auto& [border, needed] : all) borders.push_back(border);
  // A head that is set left over numbers that are set right has no column of its own.
  const std::vector<int> witnesses = witnesses_of(borders, grid);
  borders.clear();
  for (std::size_t at = 0; at < all.size(); ++at) {
    const bool lone = witnesses[at] == 0 && at > 0 && witnesses[at - 1] == 0 && !has_rules;
    // Of two such gutters in a row, one still parts the columns beyond them.
    const bool parts_others =
        lone && (borders.empty() || borders.back().from != all[at - 1].first.from);
    if (witnesses[at] >= all[at].second || parts_others) borders.push_back(all[at].first);
  }
}

void place_in_columns(Grid& grid) {
  const std::vector<Border>& borders = grid.column_borders;
  const PhraseLine* above = nullptr;
  for (PhraseLine& line : grid.lines) {
    Phrase* previous = nullptr;
    for (Phrase& phrase : line.phrases) {
      const auto is_open = [&](const Border& border) {
        return !border.is_ruled_at(line.middle()) &&
               (border.ruled.empty() || (phrase.from < border.from - phrase.size / 2 &&
                                         phrase.to > border.to + phrase.size / 2));
      };
      std::size_t first = borders_before(borders, phrase.middle());
      std::size_t last = first;
      while (first > 0 && phrase.from < borders[first - 1].middle() && is_open(borders[first - 1]))
        --first;
      while (last < borders.size() && phrase.to > borders[last].middle() && is_open(borders[last]))
        ++last;
      if (last > first && phrase.to < borders[last - 1].to && above != nullptr &&
          is_flush_under(phrase, *above)) {
        --last;
      }
      if (previous != nullptr && previous->last_column >= first) {
        if (borders_before(borders, previous->middle()) < first) previous->last_column = first - 1;
        first = std::min(last, previous->last_column + 1);
      }
      phrase.first_column = first;
      phrase.last_column = last;
      previous = &phrase;
    }
    above = &line;
  }
  grid.texts.resize(grid.columns());
  for (const PhraseLine& line : grid.lines) {
    for (const Phrase& phrase : line.phrases) {
      if (phrase.spans_columns()) continue;
      Interval& text = grid.texts[phrase.first_column];
      if (text.length() == 0) text = {phrase.from, phrase.to};
      text = {std::min(text.from, phrase.from), std::max(text.to, phrase.to)};
    }
  }
  for (std::size_t at = 0; at < grid.columns(); ++at) {
    if (grid.texts[at].length() == 0) grid.texts[at] = grid.column(at);
  }
}

}  // namespace spool::worker::layout
