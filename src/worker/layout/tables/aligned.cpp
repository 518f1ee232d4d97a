#include <algorithm>
#include <cstddef>
#include <unordered_set>
#include <utility>
#include <vector>

#include "worker/layout/tables/search.hpp"

namespace spool::worker::layout {
namespace {

constexpr float narrowest_column_gap = 0.4F;  // In ems.

float gap_above(std::span<const PhraseLine> lines, std::size_t at) {
  return (lines[at].top() - lines[at - 1].bottom()) / std::min(lines[at].size, lines[at - 1].size);
}

// The item of a list has two phrases too.
bool has_several_cells(const PhraseLine& line) {
  return line.phrases.size() >
             (line.phrases[0].is_marker() && !line.phrases.back().is_value() ? 2U : 1U) &&
         !line.is_caption();
}

// One past the last of the lines that keep to the gutters of the first.
std::size_t end_of_rows(std::span<const PhraseLine> lines, std::size_t first, Gutters& gutters) {
  constexpr std::size_t most_lone_stubs = 4;  // In a row: headings, or the lines of a long label.
  constexpr float widest_leading = 0.7F;      // In ems, of the white between the lines of a cell.
  gutters.add(lines[first]);
  std::size_t end = first + 1;
  std::size_t lone_stubs = 0;
  for (std::size_t at = end; at < lines.size(); ++at) {
    const PhraseLine& line = lines[at];
    if (gap_above(lines, at) > widest_row_gap || line.is_caption() || !gutters.admit(line)) break;
    const bool is_stub = line.phrases[0].from < gutters.end_of_stubs();
    if (line.phrases.size() > 1) {
      end = at + 1;
      lone_stubs = 0;
    } else if (at == end && gap_above(lines, at) < widest_leading &&
               (!is_stub || line.phrases[0].runs_on())) {
      end = at + 1;
    } else if (is_stub && ++lone_stubs > most_lone_stubs) {
      break;
    }
  }
  return end;
}

// Heads that span columns, and the first lines of tall ones, stand above the first full line.
std::size_t start_of_head(std::span<const PhraseLine> lines, std::size_t floor, std::size_t first,
                          const Gutters& gutters) {
  constexpr std::size_t most_lines = 3;
  constexpr float widest_gap = 1.1F;   // In ems.
  constexpr float title_size = 1.15F;  // Of the size of the line below.
  constexpr int most_words = 6;
  floor = std::max(floor, first - std::min(first, most_lines));
  for (; first > floor && gap_above(lines, first) < widest_gap; --first) {
    const PhraseLine& line = lines[first - 1];
    const Phrase& phrase = line.phrases[0];
    if (line.is_caption() || phrase.from < gutters.end_of_stubs() + line.size ||
        phrase.words > most_words || line.size > title_size * lines[first].size ||
        phrase.back().text == U".") {
      break;
    }
  }
  return first;
}

bool take_table(std::span<const PhraseLine> lines, const Spans& by_rank, TableSearch& search) {
  Spans spans;
  Box area = search.frame().box_of(*lines[0].phrases[0].spans[0]);
  for (const PhraseLine& line : lines) {
    for (const Phrase& phrase : line.phrases) {
      for (const Span* piece : phrase.spans) {
        spans.push_back(*std::ranges::lower_bound(by_rank, piece->rank, {}, &Span::rank));
        area = united(area, search.frame().box_of(*piece));
      }
    }
  }
  sort_by_rank(spans);
  spans.erase(std::unique(spans.begin(), spans.end()), spans.end());
  constexpr float padding = 0.2F;  // In ems. It takes in ascenders and descenders.
  const Region region = search.region_of(grown(area, padding * lines[0].size), std::move(spans));
  std::optional<Grid> table = search.table_in(region);
  if (table) search.keep(std::move(*table), region.spans);
  return table.has_value();
}

}  // namespace

void Gutters::add(const PhraseLine& line) {
  texts_.insert(texts_.end(), line.phrases.begin(), line.phrases.end());
  unite_intervals(texts_, narrowest_column_gap * line.size);
}

bool Gutters::admit(const PhraseLine& line) {
  constexpr std::size_t most_columns = 512;  // It bounds the time.
  if (texts_.size() < 2 || texts_.size() > most_columns) return false;
  std::size_t closed = 0;
  const float margin = narrowest_column_gap * line.size;
  for (const Phrase& phrase : line.phrases) {
    const auto first = std::ranges::lower_bound(texts_, phrase.from - margin, {}, &Interval::to);
    const auto last = std::ranges::upper_bound(texts_, phrase.to + margin, {}, &Interval::from);
    if (last - first > 1) closed += static_cast<std::size_t>(last - first - 1);
  }
  if (line.phrases.size() == 1) return closed == 0 || (3 * closed < texts_.size() - 1);
  if (2 * closed > texts_.size() - 1) return false;
  // A row that spans some columns leaves their gutters open for the rows below.
  if (closed == 0) add(line);
  return true;
}

void find_aligned_tables(TableSearch& search, const Spans& column) {
  const std::vector<PhraseLine> lines = search.lines_of(column);
  Spans by_rank = column;
  sort_by_rank(by_rank);
  std::size_t floor = 0;  // Past the last table.
  for (std::size_t first = 0; first < lines.size();) {
    if (!has_several_cells(lines[first])) {
      ++first;
      continue;
    }
    Gutters gutters;
    const std::size_t end = end_of_rows(lines, first, gutters);
    const std::size_t start = start_of_head(lines, floor, first, gutters);
    if (end - first > 1 &&
        take_table(std::span(lines).subspan(start, end - start), by_rank, search))
      floor = end;
    first = end;
  }
}

}  // namespace spool::worker::layout
