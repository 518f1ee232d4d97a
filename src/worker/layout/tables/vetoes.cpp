#include "worker/layout/tables/vetoes.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace spool::worker::layout {
namespace {

constexpr std::size_t most_percent = 75;        // Nearly all, but for heads and exceptions.
constexpr std::size_t most_lines_in_cell = 20;  // More may be a column of the page.

bool reaches(std::size_t percent, std::size_t part, std::size_t whole) {
  return 100 * part >= percent * whole;
}

// Such as "≤ 5.0", which is a value and no formula.
bool is_limit(const Phrase& phrase) {
  return phrase.is_value() && (phrase.digits > 0 || phrase.front().text == U"∞") &&
         std::u32string_view(U"≤≥≦≧≈∼∞").find(phrase.front().text[0]) != std::u32string_view::npos;
}

// The cells with text that start in one column.
struct ColumnCensus {
  std::size_t cells = 0;
  std::size_t values = 0;
  std::size_t markers = 0;
  std::size_t lines = 0;
  std::size_t prose_lines = 0;
  std::size_t whole_numbers = 0;
  std::size_t descents = 0;  // From one whole number to a smaller one.
  int last_number = 0;

  bool is_figures() const {
    constexpr std::size_t percent = 60;  // The rest are heads and remarks.
    return values > 0 && reaches(percent, values, cells) && !is_markers();
  }
  bool is_markers() const { return reaches(most_percent, markers, cells); }
  bool is_prose() const { return 2 * prose_lines > lines; }
};

struct Census {
  explicit Census(const Grid& grid) : columns(grid.columns()) {
    std::vector<std::size_t> in_row(grid.rows());
    for (const GridCell& cell : grid.cells) {
      if (cell.phrases.empty()) continue;
      ++filled;
      if (++in_row[cell.row] == 2) ++records;
      in_first_row += cell.row == 0 ? 1 : 0;
      tallest_cell = std::max(tallest_cell, cell.phrases.size());
      add(cell, columns[cell.column], cell.row < grid.head_rows);
    }
    rows_with_text = in_row.size() - static_cast<std::size_t>(std::ranges::count(in_row, 0U));
  }

  void add(const GridCell& cell, ColumnCensus& column, bool in_head) {
    constexpr int fewest_words_of_prose = 5;  // In a line.
    const Phrase& first = *cell.phrases[0];
    for (const Phrase* phrase : cell.phrases) {
      ++column.lines;
      column.prose_lines += phrase->words >= fewest_words_of_prose && !phrase->is_value() ? 1 : 0;
      leaders += phrase->has_leader ? 1 : 0;
      letters += static_cast<std::size_t>(phrase->letters);
      worded += phrase->letters > 2 || (phrase->letters > 1 && phrase->front().kind == Kind::wide)
                    ? 1
                    : 0;
      numerals += phrase->letters == 0 && phrase->digits > 0 ? 1 : 0;
      for (const Span* span : phrase->spans) {
        for (const Glyph& glyph : span->glyphs) {
          if (&glyph != &phrase->front() || !is_limit(*phrase)) add(glyph);
        }
      }
    }
    if (in_head && !first.is_value() && !first.is_marker()) {
      ++worded_heads;
      return;
    }
    ++column.cells;
    column.values += first.is_value() ? 1 : 0;
    column.markers += first.is_marker() && cell.phrases.size() == 1 ? 1 : 0;
    if (const int number = first.whole_number(); number >= 0) {
      ++column.whole_numbers;
      column.descents += number < column.last_number ? 1 : 0;
      column.last_number = number;
    }
  }

  void add(const Glyph& glyph) {
    constexpr std::u32string_view of_programs = U"={};_\\#<>[]|";
    const char32_t c = glyph.text[0];
    const bool mathematical = (c >= 0x2200 && c <= 0x22FF && c != U'\u2212') ||
                              (c >= 0x239B && c <= 0x23B3) || (c >= 0x1D400 && c <= 0x1D7FF) ||
                              (c >= 0x391 && c <= 0x3C9 && glyph.font->italic) || c == U'=';
    ++glyphs;
    monospaced += glyph.font->monospaced ? 1 : 0;
    operators += mathematical ? 1 : 0;
    program_signs += of_programs.find(c) != std::u32string_view::npos ? 1 : 0;
  }

  std::size_t count(bool (ColumnCensus::*is)() const) const {
    return static_cast<std::size_t>(std::ranges::count_if(columns, is));
  }

  std::vector<ColumnCensus> columns;
  std::size_t filled = 0;   // Cells with text.
  std::size_t records = 0;  // Rows with two of them.
  std::size_t rows_with_text = 0;
  std::size_t in_first_row = 0;
  std::size_t tallest_cell = 0;  // In phrases.
  std::size_t leaders = 0;
  std::size_t worded = 0;  // Phrases.
  std::size_t numerals = 0;
  std::size_t worded_heads = 0;
  std::size_t glyphs = 0;
  std::size_t letters = 0;
  std::size_t monospaced = 0;
  std::size_t operators = 0;
  std::size_t program_signs = 0;
};

std::size_t ruled_row_borders(const Grid& grid) {
  return static_cast<std::size_t>(std::ranges::count_if(
      grid.row_borders,
      [&](const Border& border) { return 2 * border.ruled_length() > grid.area.width(); }));
}

// Curves and pictures keep within one cell of a table, or lie behind all of it.
bool is_crossed_by(const Box& shape, const Grid& grid) {
  if (intersection(grown(shape, grid.em), grid.area) == grid.area) return false;
  const Box part = grown(intersection(shape, grid.area), -grid.em / 2);
  return !part.empty() && (borders_before(grid.column_borders, part.left) !=
                               borders_before(grid.column_borders, part.right) ||
                           borders_before(grid.row_borders, part.top) !=
                               borders_before(grid.row_borders, part.bottom));
}

// The bars of a chart and the boxes of a form or diagram each have their own edges.
bool has_ragged_rules(const Grid& grid) {
  std::size_t parted = 0;
  for (const GridCell& cell : grid.cells) parted += cell.last_row - cell.row + 1;
  std::size_t short_rules = 0;
  for (const Border& border : grid.column_borders) {
    const float length = border.ruled_length();
    short_rules += length > 0 && 3 * length < grid.area.height() ? 1 : 0;
  }
  constexpr std::size_t fewest_percent = 55;  // Of the cells of a grid without spans.
  return 2 * short_rules > grid.ruled_columns &&
         !reaches(fewest_percent, parted, grid.rows() * grid.columns());
}

// Titles, perhaps numbered, and page numbers that hardly ever go down.
bool is_contents(const Grid& grid, const Census& census) {
  constexpr std::size_t most_columns = 3;
  constexpr std::size_t number_percent = 70;  // Others are roman, or have run into their title.
  constexpr std::size_t cells_for_a_descent = 8;
  const ColumnCensus& last = census.columns.back();
  if (2 * census.leaders > census.records &&
      census.count(&ColumnCensus::is_figures) <= (census.columns[0].is_figures() ? 2U : 1U) &&
      2 * last.whole_numbers > last.cells && last.descents <= 1) {
    return true;
  }
  if (grid.columns() > most_columns) return false;
  const bool has_clear_head =
      ruled_row_borders(grid) > 0 ||
      (census.worded_heads == grid.columns() &&
       (std::ranges::all_of(grid.lines[0].phrases, &Phrase::is_bold) ||
        (grid.columns() == most_columns && !census.columns[0].is_figures())));
  if (has_clear_head && census.leaders == 0 && last.cells < census.records &&
      names_its_columns(grid))
    return false;
  if (grid.columns() == most_columns && census.columns[1].is_figures()) return false;
  if (2 * census.leaders > census.records && last.whole_numbers == 0 && !last.is_figures())
    return true;
  return last.whole_numbers > 1 && reaches(number_percent, last.whole_numbers, last.cells) &&
         cells_for_a_descent * last.descents <= last.cells &&
         !(grid.columns() == 2 && census.columns[0].is_figures());
}

bool is_columns_of_prose(const Census& census) {
  return std::ranges::all_of(census.columns, [](const ColumnCensus& column) {
    return column.is_prose() || column.is_markers() || column.lines == 0;
  });
}

bool is_code(const Census& census) {
  constexpr std::size_t sign_percent = 2;
  return reaches(most_percent, census.monospaced, census.glyphs) &&
         (reaches(sign_percent, census.program_signs, census.glyphs) ||
          census.count(&ColumnCensus::is_figures) == 0);
}

bool is_formulae(const Census& census) {
  constexpr std::size_t operator_percent = 4;
  return reaches(operator_percent, census.operators, census.glyphs) ||
         2 * census.operators > census.filled;
}

// Most rows are drawn before the next is begun. Blocks side by side, such as addresses, are not.
bool is_drawn_by_rows(const Grid& grid) {
  std::vector<std::pair<std::uint32_t, std::size_t>> rows;
  for (const GridCell& cell : grid.cells) {
    if (!cell.phrases.empty()) rows.emplace_back(cell.phrases[0]->spans[0]->rank, cell.row);
  }
  std::ranges::sort(rows);
  std::size_t changes = 0;
  for (std::size_t at = 1; at < rows.size(); ++at)
    changes += rows[at].second != rows[at - 1].second ? 1 : 0;
  return 2 * changes < 3 * (grid.rows() - 1);
}

bool is_boxed_table(const Grid& grid, const Census& census) {
  constexpr std::size_t least_filled_percent = 30;

  constexpr std::size_t few_rows = 4;
  // Between a box and the frame around it, there is nothing.
  const auto unused =
      static_cast<std::size_t>(std::ranges::count(census.columns, 0U, &ColumnCensus::lines));
  if (has_ragged_rules(grid) || 2 * unused >= grid.columns()) return false;
  if (grid.columns() == 2 && grid.rows() > few_rows &&
      census.columns[1].whole_numbers == grid.rows() && is_contents(grid, census))
    return false;
  // A single record has all its heads, unlike the labels under the axis of a chart.
  if (grid.rows() == 2 && census.filled + 1 < grid.cells.size() &&
      census.worded_heads + 1 < grid.columns())
    return false;
  if (census.tallest_cell > most_lines_in_cell &&
      (grid.rows() <= few_rows || is_columns_of_prose(census)))
    return false;
  // A blank form has only heads, or heads and stubs.
  const bool blank_form = census.in_first_row + 1 >= grid.columns() && census.in_first_row > 1 &&
                          census.worded > 1 && grid.rows() > 2 &&
                          reaches(most_percent, grid.cells.size(), grid.rows() * grid.columns());
  return blank_form || (census.records > 1 && 2 * census.rows_with_text > grid.rows() &&
                        reaches(least_filled_percent, census.filled, grid.cells.size()));
}

// One column is a table only as many short rows, each in its box, under a bold head.
bool is_boxed_list(const Grid& grid, const Census& census) {
  constexpr std::size_t fewest_rows = 5;
  return grid.marking == Marking::box && grid.rows() >= fewest_rows &&
         census.filled == grid.rows() && census.tallest_cell <= 2 &&
         ruled_row_borders(grid) == grid.row_borders.size() &&
         grid.cells[0].phrases[0]->front().font->bold && names_its_columns(grid) &&
         !is_code(census);
}

bool is_open_table(const Grid& grid, const Census& census, bool ruled) {
  constexpr std::size_t least_filled_percent = 45;
  constexpr std::size_t fewest_rows_of_figures = 3;
  constexpr std::size_t fewest_rows_of_words = 4;
  const std::size_t columns = grid.columns() - (census.columns[0].is_markers() ? 1 : 0);
  const std::size_t figures = census.count(&ColumnCensus::is_figures);
  if (columns < 2 || census.tallest_cell > most_lines_in_cell || census.records < 2 ||
      census.worded == 0 || 5 * census.records < 2 * grid.rows() ||
      !reaches(least_filled_percent, census.filled, grid.cells.size()) ||
      is_contents(grid, census) || (grid.ruled_columns > 0 && has_ragged_rules(grid))) {
    return false;
  }
  if (ruled && grid.marking != Marking::alignment) {
    const bool by_rows = ruled_row_borders(grid) > 2;
    return !is_columns_of_prose(census) || (by_rows && is_drawn_by_rows(grid));
  }
  // Boxes that are no grid are those of a diagram.
  if (grid.ruled_columns > 0 && figures < 2) return false;
  if (is_code(census) || is_formulae(census) || census.columns.back().is_markers()) return false;
  const std::size_t prose = census.count(&ColumnCensus::is_prose);
  const bool labelled_figures = std::any_of(
      census.columns.begin() + 1, census.columns.end(), [&](const ColumnCensus& column) {
        return column.is_figures() && 2 * column.values >= census.records;
      });
  if (labelled_figures && (prose < 2 || figures >= prose)) {
    constexpr std::size_t columns_for_one_record = 3;  // Under a head, as in an invoice.
    return census.records >= fewest_rows_of_figures ||
           (columns >= columns_for_one_record && census.numerals > 1 &&
            census.worded_heads + 1 >= grid.columns() && census.filled + 1 >= grid.cells.size());
  }
  constexpr std::size_t filled_percent_of_words = 75;
  const bool head_is_ruled =
      grid.head_rows > 0 && grid.head_rows < grid.rows() &&
      2 * grid.row_borders[grid.head_rows - 1].ruled_length() > grid.area.width();
  return (columns > 2 || head_is_ruled) && prose < 2 && census.records >= fewest_rows_of_words &&
         is_drawn_by_rows(grid) &&
         reaches(filled_percent_of_words, census.filled, grid.cells.size());
}

}  // namespace

bool is_table(const Grid& grid, const std::vector<Box>& shapes) {
  if (grid.rows() < 2) return false;
  const Census census(grid);
  const std::size_t ruled_rows = ruled_row_borders(grid);
  if (grid.columns() == 1) return is_boxed_list(grid, census);
  const auto walls = static_cast<std::size_t>(std::ranges::count_if(
      grid.column_borders,
      [&](const Border& border) { return 2 * border.ruled_length() > grid.area.height(); }));
  const bool boxed = grid.marking != Marking::alignment && ruled_rows > 0 &&
                     2 * walls >= grid.column_borders.size();
  // A stamp may lie across a table that is full enough to leave no doubt.
  constexpr std::size_t full_percent = 80;
  constexpr std::size_t many_cells = 12;
  const bool full =
      census.filled >= many_cells && reaches(full_percent, census.filled, grid.cells.size());
  if (!full &&
      std::ranges::any_of(shapes, [&](const Box& shape) { return is_crossed_by(shape, grid); })) {
    return false;
  }
  // A chart has many lines and few labels.
  constexpr std::size_t sparsest_percent = 20;
  if (!reaches(sparsest_percent, census.filled, grid.rows() * grid.columns()) &&
      census.in_first_row + 1 < grid.columns())
    return false;
  return boxed ? is_boxed_table(grid, census) : is_open_table(grid, census, ruled_rows > 0);
}

bool names_its_columns(const Grid& grid) {
  if (grid.head_rows == 0) return false;
  std::size_t heads = 0;
  std::size_t bold_heads = 0;
  std::size_t figure_heads = 0;
  std::size_t others = 0;
  std::size_t bold_others = 0;
  std::size_t values = 0;
  for (const GridCell& cell : grid.cells) {
    if (cell.phrases.empty() || (cell.column == 0 && grid.columns() > 1)) continue;
    const Phrase& phrase = *cell.phrases[0];
    const bool in_head = cell.row < grid.head_rows;
    ++(in_head ? heads : others);
    (in_head ? bold_heads : bold_others) += phrase.is_bold() ? 1 : 0;
    (in_head ? figure_heads : values) +=
        phrase.is_value() && !(in_head && phrase.is_year()) ? 1 : 0;
  }
  if (grid.head_rows > 1 || (2 * bold_heads > heads && 2 * bold_others <= others)) return true;
  if (grid.cells[0].phrases.empty()) return true;
  // A year over years starts a record like the others.
  const auto starts_with_year = [](const PhraseLine& line) { return line.phrases[0].is_year(); };
  if (starts_with_year(grid.lines[0]) && starts_with_year(grid.lines.back())) return false;
  const bool ruled_off =
      ruled_row_borders(grid) <= 2 && grid.rows() > 3 && !grid.row_borders[0].ruled.empty();
  return ruled_off ||
         ((figure_heads == 0 || values == 0) && (grid.columns() > 2 || 2 * values > others));
}

}  // namespace spool::worker::layout
