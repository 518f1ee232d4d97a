#include "worker/layout/tables/grid.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace spool::worker::layout {
namespace {

// In ems.
constexpr float double_rule = 0.45F;    // Rules that are closer are one border.
constexpr float narrowest_cell = 1.0F;  // An empty strip that is narrower is only padding.
constexpr float lowest_cell = 0.8F;

// Unites the borders around each strip that holds none of `places`, and drops those that part such
// a strip from the edge. A strip stays if it is `narrowest` wide, between rules of `least_length`.
void close_empty_strips(std::vector<Border>& borders, const std::vector<float>& places,
                        Interval whole, float narrowest, float least_length) {
  std::vector<bool> used(borders.size() + 1);
  for (const float place : places) used[borders_before(borders, place)] = true;
  std::vector<Border> kept;
  bool long_before = true;
  for (std::size_t at = 0; at < borders.size(); ++at) {
    Border& border = borders[at];
    const bool is_long = border.ruled_length() >= least_length;
    if (used[at] || (long_before && is_long &&
                     border.from - (kept.empty() ? whole.from : kept.back().to) >= narrowest)) {
      kept.push_back(std::move(border));
      long_before = is_long;
    } else if (!kept.empty()) {
      kept.back().to = border.to;
      std::ranges::copy(border.ruled, std::back_inserter(kept.back().ruled));
      long_before = long_before || is_long;
    }
  }
  if (!kept.empty() && !used.back() && (!long_before || whole.to - kept.back().to < narrowest))
    kept.pop_back();
  for (Border& border : kept) unite_intervals(border.ruled, rule_reach);
  borders = std::move(kept);
}

// It lies under, through or over words, and no further.
bool belongs_to_text(const Rule& rule, const std::vector<PhraseLine>& lines) {
  constexpr float deepest_underline = 0.28F;  // In ems.
  constexpr float overhang = 0.3F;
  auto line = std::ranges::partition_point(lines, [&](const PhraseLine& each) {
    return each.baseline + deepest_underline * each.size < rule.at;
  });
  for (int tried = 0; tried < 2 && line != lines.end() && line->top() < rule.at; ++line, ++tried) {
    const auto phrase = std::ranges::lower_bound(line->phrases, rule.middle(), {}, &Phrase::to);
    if (phrase != line->phrases.end() && rule.from > phrase->from - overhang * line->size &&
        rule.to < phrase->to + overhang * line->size) {
      return true;
    }
  }
  return false;
}

void reflect(Interval& interval) { interval = {-interval.to, -interval.from}; }

void mirror(Grid& grid, std::vector<Rule>& levels) {
  grid.mirrored = true;
  grid.area = reflected(grid.area);
  std::ranges::for_each(levels, reflect);
  std::ranges::for_each(grid.column_borders, reflect);
  std::ranges::reverse(grid.column_borders);
  for (PhraseLine& line : grid.lines) {
    std::ranges::for_each(line.phrases, reflect);
    std::ranges::reverse(line.phrases);
  }
}

std::vector<Border> ruled_rows(std::vector<Rule> levels, const Grid& grid) {
  std::erase_if(levels, [&](const Rule& rule) {
    const Interval column = grid.column(borders_before(grid.column_borders, rule.middle()));
    const bool boxed = grid.ruled_columns > 0;
    constexpr float least_of_box = 0.8F;  // Of the column's width.
    return rule.length() < (boxed ? least_of_box * column.length() : grid.em) ||
           belongs_to_text(rule, grid.lines);
  });
  std::vector<Border> borders = borders_of(levels, double_rule * grid.em);
  std::vector<float> middles;
  for (const PhraseLine& line : grid.lines) middles.push_back(line.middle());
  // Only a grid has empty rows.
  close_empty_strips(borders, middles, {grid.area.top, grid.area.bottom},
                     grid.ruled_columns > 0 ? lowest_cell * grid.em : grid.area.height(),
                     grid.area.width() / 2);
  return borders;
}

void add_rows(Grid& grid) {
  std::vector<PhraseLine>& lines = grid.lines;
  for (PhraseLine& line : lines) line.band = borders_before(grid.row_borders, line.middle());
  find_head(grid);
  find_rows(grid);
  for (std::size_t at = 1; at < lines.size(); ++at) {
    if (!lines[at].starts_row || grid.is_under_rule(at)) continue;
    const float y = (lines[at - 1].middle() + lines[at].middle()) / 2;
    grid.row_borders.push_back({{y, y}});
  }
  std::ranges::stable_sort(grid.row_borders, {}, &Border::middle);
  if (grid.head_lines > 0)
    grid.head_rows = borders_before(grid.row_borders, lines[grid.head_lines - 1].middle()) + 1;
}

class CellMaker {
 public:
  explicit CellMaker(Grid& grid) : grid_(grid), above_(grid.columns()) {}

  void run() {
    std::vector<std::vector<const Phrase*>> rows(grid_.rows());
    for (const PhraseLine& line : grid_.lines) {
      auto& row = rows[borders_before(grid_.row_borders, line.middle())];
      for (const Phrase& phrase : line.phrases) row.push_back(&phrase);
    }
    find_centred_labels(rows);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::vector<GridCell> cells = cells_of(row, rows[row]);
      const bool draws_spans = row > 0 && draws_row_spans(row, cells);
      for (const GridCell& cell : cells) {
        GridCell* upper = row > 0 ? &grid_.cells[above_[cell.column]] : nullptr;
        if (upper != nullptr && goes_on(*upper, cell, draws_spans, cells)) {
          upper->last_row = row;
          std::ranges::copy(cell.phrases, std::back_inserter(upper->phrases));
          continue;
        }
        for (std::size_t at = cell.column; at <= cell.last_column; ++at)
          above_[at] = grid_.cells.size();
        grid_.cells.push_back(cell);
      }
    }
  }

 private:
  // A label that is alone in its column, midway between two rules, spans the rows between them.
  void find_centred_labels(const std::vector<std::vector<const Phrase*>>& rows) {
    constexpr float off_centre = 0.35F;  // In ems.
    labels_.assign(rows.size(), 0);
    for (std::size_t first = grid_.head_rows, end = 0; first < rows.size(); first = end) {
      for (end = first + 1; end < rows.size() && grid_.row_borders[end - 1].ruled.empty();) ++end;
      std::vector<std::vector<float>> baselines(grid_.columns());
      std::vector<float> all;
      for (std::size_t row = first; row < end; ++row) {
        for (const Phrase* phrase : rows[row]) {
          baselines[phrase->first_column].push_back(phrase->baseline);
          all.push_back(phrase->baseline);
        }
      }
      const auto is_label = [&](const std::vector<float>& own) {
        return own.size() == 1 &&
               std::abs(own[0] - (all.front() + all.back()) / 2) < off_centre * grid_.em;
      };
      const auto count = static_cast<std::size_t>(std::ranges::find_if_not(baselines, is_label) -
                                                  baselines.begin());
      for (std::size_t row = first + 1; row < end; ++row) labels_[row] = count;
    }
  }

  // Cells span the columns that their text does, and those from which no rule parts them.
  std::vector<GridCell> cells_of(std::size_t row, const std::vector<const Phrase*>& phrases) const {
    std::vector<std::size_t> reach(grid_.columns());
    for (const Phrase* phrase : phrases) {
      reach[phrase->first_column] = std::max(reach[phrase->first_column], phrase->last_column);
    }
    std::vector<GridCell> parts;
    std::vector<std::size_t> part_at(grid_.columns());
    for (std::size_t at = 0; at < grid_.columns(); ++at) {
      if (parts.empty() || parts.back().last_column < at) parts.push_back({row, at, row, at});
      parts.back().last_column = std::max(parts.back().last_column, reach[at]);
      part_at[at] = parts.size() - 1;
    }
    for (const Phrase* phrase : phrases)
      parts[part_at[phrase->first_column]].phrases.push_back(phrase);

    const float y = grid_.row(row).middle();
    const auto is_closed = [&](const GridCell& left, const GridCell& /*right*/) {
      const Border& border = grid_.column_borders[left.last_column];
      return border.ruled.empty() || border.is_ruled_at(y);
    };
    const auto has_text = [](const GridCell& cell) { return !cell.phrases.empty(); };
    std::vector<GridCell> cells;
    for (auto first = parts.begin(), last = first; first != parts.end(); first = last) {
      last = std::adjacent_find(first, parts.end(), is_closed);
      if (last != parts.end()) ++last;
      if (std::count_if(first, last, has_text) > 1) {
        std::move(first, last, std::back_inserter(cells));
        continue;
      }
      cells.push_back({row, first->column, row, last[-1].last_column});
      if (const auto text = std::find_if(first, last, has_text); text != last) {
        cells.back().phrases = std::move(text->phrases);
      }
    }
    return cells;
  }

  bool is_ruled_above(const GridCell& cell) const {
    const Border& border = grid_.row_borders[cell.row - 1];
    const float x =
        cell.phrases.empty() ? grid_.column(cell.column).middle() : cell.phrases[0]->middle();
    return border.is_ruled_at(x) || border.is_ruled_at(grid_.column(cell.column).middle());
  }

  // Whether a gap in the rule above the row means that a cell spans it. The rule of a sum does not.
  bool draws_row_spans(std::size_t row, const std::vector<GridCell>& cells) const {
    if (grid_.row_borders[row - 1].ruled.empty()) return false;
    const float y = grid_.row_borders[row - 1].middle();
    return std::ranges::any_of(grid_.column_borders,
                               [&](const Border& border) { return border.is_ruled_at(y); }) ||
           std::ranges::any_of(cells, [&](const GridCell& cell) {
             return !cell.phrases.empty() && !cell.phrases[0]->is_value() && is_ruled_above(cell);
           });
  }

  bool goes_on(const GridCell& upper, const GridCell& lower, bool draws_spans,
               const std::vector<GridCell>& row) const {
    if (upper.column != lower.column || upper.last_column != lower.last_column ||
        is_ruled_above(lower)) {
      return false;
    }
    if (lower.row < grid_.head_rows || lower.last_column < labels_[lower.row]) return true;
    if (!draws_spans) return false;
    if (upper.phrases.empty() || lower.phrases.empty()) return true;
    // Labels that each stand level with their row need no rules between them.
    const Phrase& next = *lower.phrases[0];
    constexpr float level = 0.15F;  // In ems.
    const GridCell& beside = row[lower.column == 0 ? row.size() - 1 : 0];
    const bool heads_row = !beside.phrases.empty() && std::abs(beside.phrases[0]->baseline -
                                                               next.baseline) < level * next.size;
    return next.runs_on() || !(heads_row || (next.is_value() && upper.phrases.back()->is_value()));
  }

  Grid& grid_;
  std::vector<std::size_t> labels_;  // In each row, how many first columns go on from above.
  std::vector<std::size_t> above_;   // The last cell in each column.
};

}  // namespace

std::optional<Grid> grid_of(const Region& region, const Frame& frame, std::deque<Span>& pieces) {
  constexpr std::size_t most_cells_for_each =
      12;  // Phrase or rule. A blank form has few of either.
  if (region.spans.empty()) return std::nullopt;
  Grid grid;
  grid.area = region.area;
  grid.marking = region.marking;
  grid.em = median_size(region.spans);
  grid.column_borders = borders_of(region.uprights, double_rule * grid.em);
  grid.lines = phrase_lines(region.spans, frame, grid.column_borders, pieces);
  std::vector<float> middles;
  for (const PhraseLine& line : grid.lines) {
    for (const Phrase& phrase : line.phrases) middles.push_back(phrase.middle());
  }
  close_empty_strips(grid.column_borders, middles, {grid.area.left, grid.area.right},
                     narrowest_cell * grid.em, grid.area.height() / 3);
  grid.ruled_columns = grid.column_borders.size();
  add_gutters(grid);
  const std::size_t most_cells =
      most_cells_for_each * (middles.size() + region.levels.size() + region.uprights.size());
  if (grid.columns() * grid.lines.size() > 2 * most_cells) return std::nullopt;
  if (grid.column_borders.size() > grid.ruled_columns) {
    grid.lines = phrase_lines(region.spans, frame, grid.column_borders, pieces);
  }
  std::vector<Rule> levels = region.levels;
  if (right_to_left_lead(region.spans) > 0) mirror(grid, levels);
  place_in_columns(grid);
  grid.row_borders = ruled_rows(std::move(levels), grid);
  if (grid.columns() * grid.rows() > most_cells) return std::nullopt;
  add_rows(grid);
  CellMaker(grid).run();
  return grid;
}

}  // namespace spool::worker::layout
