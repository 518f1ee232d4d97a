#pragma once

#include <cstddef>
#include <vector>

#include <spool/pdf/block_kind.hpp>

#include "worker/layout/page/words.hpp"
#include "worker/layout/spans.hpp"

namespace spool::worker::layout {

/// A row with its words. Its position is measured as that of a Span is.
struct Line {
  explicit Line(Row spans);

  Row row;
  const Span* main;  ///< The longest, which gives the line its baseline and size.
  float left;
  float right;
  std::vector<RowWord> words{};  ///< In logical order. There is at least one.
};

using pdf::BlockKind;

struct Cell {
  int row = 0;
  int column = 0;
  int row_span = 1;
  int column_span = 1;
  bool head = false;
  Box box{};
  std::vector<Line> lines{};  ///< None if it is empty.
};

/// Lines that belong together, such as a paragraph, in the order in which they are read.
struct Block {
  std::vector<Line> lines{};  ///< None in a table, and maybe none in a figure.
  BlockKind kind = BlockKind::paragraph;
  int level = 0;  ///< From 1: of a heading, or the depth of a list item.
  /// How many characters of a list item's first word are its bullet or number.
  std::size_t marker_length = 0;
  std::vector<Cell> cells{};  ///< Of a table, row by row. Together they cover its grid, once.
  Box area{};                 ///< Of a table or a figure. Other blocks are as large as their words.
  bool tagged = false;        ///< The structure tree gave its extent and its kind, which stand.
};

/// Takes rows in the order in which they are read. A block ends where the lines are further apart
/// than those around them.
std::vector<Block> make_blocks(std::vector<Row> rows);

/// Takes all spans of a page. The commonest angle is read first. A watermark, or a block at another
/// angle such as the label of an axis, follows the block that was being drawn just before it.
std::vector<Block> blocks_as_read(const Spans& spans);

}  // namespace spool::worker::layout
