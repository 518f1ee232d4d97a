#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "worker/layout/page/blocks.hpp"
#include "worker/layout/tags/extents.hpp"

namespace spool::worker::layout {

struct TaggedTable {
  Block block{};                      ///< Its cells have no lines yet.
  std::vector<std::uint32_t> tags{};  ///< Of each cell, or 0 for one that only fills the grid.
};

/// Nothing if the table only lays out the page, or its cells do not lie as the tree says.
std::optional<TaggedTable> tagged_table(std::span<const Tag> tags, std::span<const Extent> extents,
                                        std::uint32_t table);

}  // namespace spool::worker::layout
