#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "worker/layout/tables/phrases.hpp"

// The rows, columns and cells of a part of the page that may be a table.

namespace spool::worker::layout {

/// In ems, between baselines. Lines that are closer lie side by side, as beside a centred cell.
inline constexpr float staggered_pitch = 0.8F;

/// What marks out a part of the page.
enum class Marking : std::uint8_t { alignment, rules, box };

/// A part of the page, with what lies in it.
struct Region {
  Box area{};
  Spans spans{};
  std::vector<Rule> levels{};  ///< By `at`, and without those on the edge of the area.
  std::vector<Rule> uprights{};
  Marking marking = Marking::alignment;
};

struct GridCell {
  std::size_t row = 0;
  std::size_t column = 0;
  std::size_t last_row = 0;
  std::size_t last_column = 0;
  std::vector<const Phrase*> phrases{};  ///< From top to bottom.
};

/// A right-to-left table is mirrored, so that its first column is on the left as in any other.
struct Grid {
  Box area{};
  float em = 0;  ///< The usual size of its type.
  bool mirrored = false;
  Marking marking = Marking::alignment;
  std::vector<PhraseLine> lines{};
  std::vector<Border> column_borders{};  ///< Only those within. Column n lies before border n.
  std::vector<Border> row_borders{};
  std::size_t ruled_columns = 0;  ///< How many of the borders between columns have a rule.
  std::vector<Interval> texts{};  ///< How far the text of each column reaches.
  std::size_t head_lines = 0;
  std::size_t head_rows = 0;
  std::vector<GridCell> cells{};  ///< Row by row. They refer to the lines.

  std::size_t columns() const { return column_borders.size() + 1; }
  bool is_under_rule(std::size_t line) const { return lines[line].band != lines[line - 1].band; }
  std::size_t rows() const { return row_borders.size() + 1; }
  Interval column(std::size_t at) const {
    return between(column_borders, at, area.left, area.right);
  }
  Interval row(std::size_t at) const { return between(row_borders, at, area.top, area.bottom); }

 private:
  static Interval between(std::span<const Border> borders, std::size_t at, float from, float to) {
    return {at == 0 ? from : borders[at - 1].middle(),
            at == borders.size() ? to : borders[at].middle()};
  }
};

/// Nothing if the grid would be far larger than the text and rules that call for it.
std::optional<Grid> grid_of(const Region& region, const Frame& frame, std::deque<Span>& pieces);

// The steps of grid_of().

/// Takes a grid with its lines and the borders that have rules, and adds those of white space.
void add_gutters(Grid& grid);
/// Gives each phrase the columns that it lies in, and each column the reach of its text.
void place_in_columns(Grid& grid);
/// Counts the lines of the head, marks those that start its rows, and widens its spanning phrases.
/// As yet, all borders between rows have rules.
void find_head(Grid& grid);
/// Likewise marks the lines of the body that start a row with no rule above it.
void find_rows(Grid& grid);

}  // namespace spool::worker::layout
