#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "worker/layout/page/blocks.hpp"
#include "worker/layout/tags/extents.hpp"

namespace spool::worker::layout {

/// Content that becomes one block or one cell, or that geometry is left to divide.
struct Portion {
  enum class Placing : std::uint8_t {
    flow,      ///< Running text, in the order of the tree.
    floating,  ///< In the order of the tree, but it may lie anywhere.
    geometry,  ///< After whatever precedes it on the page.
    cell       ///< In its table.
  };

  Block block{};  ///< Its kind, level and area, and at last its lines.
  Placing placing = Placing::flow;
  bool loose = false;       ///< It may be several blocks.
  bool tabular = false;     ///< Geometry may find it to be a part of a table.
  std::uint32_t table = 0;  ///< Of a cell: the portion of its table, whose cells follow it.
  Spans spans{};
  std::size_t position = 0;  ///< Of its start, in the order that geometry gives.
};

struct Portions {
  std::vector<Portion> all{};           ///< In the order of the tree. The first stands for none.
  std::vector<std::uint32_t> of_tag{};  ///< 0 for what is left to geometry.
  std::vector<bool> is_label{};         ///< For each tag: it is in the label of a list item.
};

/// Divides a page's tree into portions, which have no spans yet.
Portions find_portions(std::span<const Tag> tags, std::span<const Extent> extents, const Box& page);

}  // namespace spool::worker::layout
