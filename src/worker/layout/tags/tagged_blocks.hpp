#pragma once

#include <deque>
#include <vector>

#include "worker/layout/page/blocks.hpp"
#include "worker/layout/tags/tags.hpp"

namespace spool::worker::layout {

/// The blocks of a page as far as its structure tree is sound, and for the rest as in
/// `by_geometry`, which has all of `spans`. Those are in the order of their glyphs. A span that
/// belongs to several blocks is cut, and its parts are added to `pieces`.
std::vector<Block> tagged_blocks(const std::vector<Span>& spans, const Tags& tags, const Box& page,
                                 std::vector<Block> by_geometry, std::deque<Span>& pieces);

/// In a document that marks no heading, any paragraph may be one, and is left to geometry.
void reopen_paragraphs(std::vector<Block>& blocks, const Tags& tags);

}  // namespace spool::worker::layout
