#pragma once

#include <cstdint>
#include <vector>

#include "worker/layout/geometry.hpp"

namespace spool::worker::layout {

/// An upright rectangle in one colour.
struct Fill {
  Box box{};
  std::uint32_t colour = 0;  ///< 0xRRGGBB.
};

/// What a page shows besides its glyphs, each kind in the order of drawing.
struct Artwork {
  Box page{};
  /// Level and upright lines, whether stroked or filled. Each box is as thick as its line. A line
  /// may come in pieces, down to single dots.
  std::vector<Box> rules{};
  std::vector<Fill> fills{};
  std::vector<Box> shapes{};  ///< Paths with curves or slanted lines, and shadings.
  std::vector<Box> images{};
};

}  // namespace spool::worker::layout
