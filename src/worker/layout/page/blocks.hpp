#pragma once

#include <vector>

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

/// Lines that belong together, such as a paragraph, in the order in which they are read.
using Block = std::vector<Line>;

/// Takes rows in the order in which they are read. A block ends where the lines are further apart
/// than those around them.
std::vector<Block> make_blocks(std::vector<Row> rows);

/// Takes all spans of a page. The commonest angle is read first. A watermark, or a block at another
/// angle such as the label of an axis, follows the block that was being drawn just before it.
std::vector<Block> blocks_as_read(const Spans& spans);

}  // namespace spool::worker::layout
