#pragma once

#include <vector>

#include "worker/parts/page_view.hpp"

namespace spool::worker {

/// Those of the page's content, in the order of drawing, and cut to their clips. None is decoded.
std::vector<pdf::PlacedImage> read_placed_images(const PageView& view);

}  // namespace spool::worker
