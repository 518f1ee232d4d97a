#pragma once

#include <deque>
#include <vector>

#include "worker/layout/artwork.hpp"
#include "worker/layout/page/blocks.hpp"

namespace spool::worker::layout {

/// All blocks of a page in reading order, with its tables among them. The blocks refer to `spans`,
/// and to the pieces of spans that cross from one cell into the next, which are added to `pieces`.
std::vector<Block> blocks_with_tables(const Spans& spans, const Artwork& artwork,
                                      std::deque<Span>& pieces);

}  // namespace spool::worker::layout
