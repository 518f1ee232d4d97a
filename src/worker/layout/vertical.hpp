#pragma once

#include <vector>

#include "worker/layout/glyphs.hpp"

namespace spool::worker::layout {

/// Vertical writing is upright glyphs, each drawn under the one before. This gives them a baseline
/// that points down, so that their lines follow one another from right to left, as they should.
void turn_vertical_writing(std::vector<Glyph>& glyphs);

}  // namespace spool::worker::layout
