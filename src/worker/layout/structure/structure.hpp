#pragma once

#include <vector>

#include "worker/layout/artwork.hpp"
#include "worker/layout/page/blocks.hpp"

namespace spool::worker::layout {

/// Gives each block its kind and level. It splits and joins neighbours, and adds figures, but keeps
/// every line, and their order.
void find_structure(std::vector<Block>& blocks, const Artwork& artwork);

}  // namespace spool::worker::layout
