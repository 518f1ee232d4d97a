#include "worker/layout/tables/tables.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <list>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "worker/layout/order/watermarks.hpp"
#include "worker/layout/tables/search.hpp"
#include "worker/layout/tables/vetoes.hpp"

namespace spool::worker::layout {
namespace {

constexpr std::size_t fewest_table_spans = 2;  // Each may hold a whole row.

std::vector<Line> lines_in(const GridCell& cell, const Frame& frame) {
  Spans spans;
  for (const Phrase* phrase : cell.phrases)
    std::ranges::copy(phrase->spans, std::back_inserter(spans));
  std::vector<Line> lines;
  if (spans.empty()) return lines;
  const bool upright =
      std::ranges::all_of(spans, [&](const Span* span) { return span->angle == frame.angle(); });
  for (Block& block :
       upright ? make_blocks(rows_by_position(std::move(spans))) : blocks_as_read(spans)) {
    std::ranges::move(block.lines, std::back_inserter(lines));
  }
  return lines;
}

Block block_of(const Grid& grid, const Frame& frame) {
  const auto on_page = [&](const Box& box) {
    return frame.to_page(grid.mirrored ? reflected(box) : box);
  };
  const std::size_t head_rows = names_its_columns(grid) ? grid.head_rows : 0;
  Block block{.kind = BlockKind::table, .area = on_page(grid.area)};
  for (const GridCell& cell : grid.cells) {
    block.cells.push_back(
        {.row = static_cast<int>(cell.row),
         .column = static_cast<int>(cell.column),
         .row_span = static_cast<int>(cell.last_row - cell.row + 1),
         .column_span = static_cast<int>(cell.last_column - cell.column + 1),
         .head = cell.row < head_rows,
         .box = on_page({grid.column(cell.column).from, grid.row(cell.row).from,
                         grid.column(cell.last_column).to, grid.row(cell.last_row).to}),
         .lines = lines_in(cell, frame)});
  }
  return block;
}

// The stretches of the reading order in which it does not go up to the top of another column. Only
// those are given in which some lines have several spans.
std::vector<Spans> columns_with_gaps(const std::vector<Block>& blocks) {
  constexpr float tallest_cell = 6;  // In ems, from its last line up to the first of the next cell.
  std::vector<Spans> columns;
  Spans column;
  const auto end_column = [&] {
    if (column.size() >= fewest_table_spans) {
      const std::vector<Row> rows = rows_by_position(column);
      if (std::ranges::count_if(rows, [](const Row& row) { return row.size() > 1; }) > 1)
        columns.push_back(column);
    }
    column.clear();
  };
  const Span* last = nullptr;
  for (const Block& block : blocks) {
    for (const Line& line : block.lines) {
      const Span& next = *line.main;
      if (last != nullptr &&
          (last->angle != next.angle || last->baseline - next.baseline > tallest_cell * next.size))
        end_column();
      std::ranges::copy(line.row, std::back_inserter(column));
      last = &next;
    }
  }
  end_column();
  return columns;
}

// Cuts a page at each rule that runs across it above a heading, as on a poster. No column goes on
// past one, though white space may.
std::vector<Spans> parts_between_dividers(Spans spans, const Frame& frame,
                                          std::span<const Rule> levels) {
  constexpr float least_length = 0.9F;   // Of the width of all text.
  constexpr float heading_size = 1.25F;  // Of the usual size.
  constexpr float widest_gap = 2;        // In ems of the heading.
  const auto top_of = [&](const Span* span) { return frame.box_of(*span).top; };
  Box all = frame.box_of(*spans[0]);
  for (const Span* span : spans) all = united(all, frame.box_of(*span));
  std::vector<float> dividers;
  for (const Rule& rule : levels) {
    const float shared = std::min(rule.to, all.right) - std::max(rule.from, all.left);
    if (shared > least_length * all.width()) dividers.push_back(rule.at);
  }
  if (dividers.empty()) return {std::move(spans)};
  const float em = median_size(spans);
  std::ranges::stable_sort(spans, {}, top_of);
  std::vector<Spans> parts(1);
  float bottom = all.top;
  for (const Span* span : spans) {
    const Box box = frame.box_of(*span);
    const auto divider =
        std::ranges::upper_bound(dividers, std::max(bottom, box.top - widest_gap * span->size));
    if (span->size > heading_size * em && divider != dividers.end() && *divider < box.top)
      parts.emplace_back();
    parts.back().push_back(span);
    bottom = std::max(bottom, box.bottom);
  }
  std::ranges::for_each(parts, sort_by_rank);
  return parts;
}

// While the page is put in order, each line of a table is stood in for by one span of its width.
class PageWithTables {
 public:
  PageWithTables(const Spans& spans, const Artwork& artwork, std::deque<Span>& pieces)
      : spans_(spans), artwork_(artwork), pieces_(pieces) {}

  std::vector<Block> blocks() {
    if (!artwork_.rules.empty() || !artwork_.fills.empty()) {
      for (TableSearch& search : searches()) find_ruled_tables(search);
      collect();
    }
    std::vector<Block> blocks = in_order();
    const std::size_t ruled = tables_.size();
    for (const Spans& column : columns_with_gaps(blocks)) {
      for (TableSearch& search : searches()) {
        if (search.frame().angle() == column[0]->angle) find_aligned_tables(search, column);
      }
    }
    collect();
    if (tables_.size() > ruled) blocks = in_order();
    return tables_.empty() ? std::move(blocks) : with_tables(std::move(blocks));
  }

 private:
  // One for each right angle at which there is text, the commonest first.
  std::list<TableSearch>& searches() {
    if (std::exchange(has_searches_, true)) return searches_;
    std::vector<Spans> by_turn(4);
    for (const Span* span : spans_) {
      if (span->angle % Frame::quarter_turn == 0)
        by_turn[static_cast<std::size_t>(span->angle / Frame::quarter_turn)].push_back(span);
    }
    Spans square;
    for (Spans& spans : by_turn) {
      take_watermarks(spans);
      std::ranges::copy(spans, std::back_inserter(square));
    }
    std::ranges::stable_sort(by_turn, std::greater(), &Spans::size);
    for (const Spans& spans : by_turn) {
      if (spans.size() >= fewest_table_spans)
        searches_.emplace_back(Frame(spans), square, artwork_, taken_, pieces_);
    }
    return searches_;
  }

  void collect() {
    for (TableSearch& search : searches_) {
      for (const Grid& grid : std::exchange(search.found(), {})) {
        add_stand_ins(grid, search.frame());
        tables_.push_back(block_of(grid, search.frame()));
      }
    }
  }

  void add_stand_ins(const Grid& grid, const Frame& frame) {
    std::vector<std::uint32_t> ranks;
    Box text = frame.box_of(*grid.lines[0].phrases[0].spans[0]);
    for (const PhraseLine& line : grid.lines) {
      ranks.push_back(line.phrases[0].spans[0]->rank);
      for (const Phrase& phrase : line.phrases) {
        for (const Span* span : phrase.spans) text = united(text, frame.box_of(*span));
      }
    }
    std::ranges::sort(ranks);
    for (std::size_t at = 0; at < grid.lines.size(); ++at) {
      const PhraseLine& line = grid.lines[at];
      const Span& model = *std::ranges::max_element(line.phrases, {}, &Phrase::glyphs)->spans[0];
      const Span& stand_in = stand_ins_.emplace_back(Span{model.glyphs, ranks[at], frame.angle(),
                                                          text.left, text.right, line.baseline,
                                                          grid.em, model.right_to_left_lead, true});
      table_of_[&stand_in] = tables_.size();
      taken_.insert(&stand_in);
    }
  }

  std::vector<Block> in_order() const {
    Spans spans;
    std::ranges::copy_if(spans_, std::back_inserter(spans),
                         [&](const Span* span) { return !taken_.contains(span); });
    for (const Span& stand_in : stand_ins_) spans.push_back(&stand_in);
    if (searches_.empty()) return blocks_as_read(spans);
    const TableSearch& main = searches_.front();
    std::vector<Block> blocks;
    for (const Spans& part :
         parts_between_dividers(std::move(spans), main.frame(), main.ruling().levels))
      std::ranges::move(blocks_as_read(part), std::back_inserter(blocks));
    return blocks;
  }

  // A table takes the place of its first stand-in.
  std::vector<Block> with_tables(std::vector<Block> read) {
    std::vector<Block> blocks;
    std::vector<bool> placed(tables_.size());
    std::vector<Row> rows;
    const auto end_rows = [&] {
      std::ranges::move(make_blocks(std::exchange(rows, {})), std::back_inserter(blocks));
    };
    const auto stands_in = [](const Span* span) { return span->stands_for_table; };
    for (Block& block : read) {
      if (std::ranges::none_of(block.lines, [&](const Line& line) {
            return std::ranges::any_of(line.row, stands_in);
          })) {
        end_rows();
        blocks.push_back(std::move(block));
        continue;
      }
      for (const Line& line : block.lines) {
        Row row;
        for (const Span* span : line.row) {
          if (!stands_in(span)) {
            row.push_back(span);
          } else if (const std::size_t table = table_of_[span]; !placed[table]) {
            if (!row.empty()) rows.push_back(std::exchange(row, {}));
            end_rows();
            blocks.push_back(std::move(tables_[table]));
            placed[table] = true;
          }
        }
        if (!row.empty()) rows.push_back(std::move(row));
      }
    }
    end_rows();
    return blocks;
  }

  const Spans& spans_;
  const Artwork& artwork_;
  std::deque<Span>& pieces_;
  std::unordered_set<const Span*> taken_;
  std::list<TableSearch> searches_;
  bool has_searches_ = false;
  std::vector<Block> tables_;
  std::deque<Span> stand_ins_;
  std::unordered_map<const Span*, std::size_t> table_of_;  // Each stand-in.
};

}  // namespace

std::vector<Block> blocks_with_tables(const Spans& spans, const Artwork& artwork,
                                      std::deque<Span>& pieces) {
  return PageWithTables(spans, artwork, pieces).blocks();
}

}  // namespace spool::worker::layout
