#pragma once

#include <vector>

#include "worker/layout/glyphs.hpp"

namespace spool::worker::layout {

/// Merges each accent or combining mark into the letter that it is drawn on, and a slash into the
/// relation that it negates.
void merge_accents(std::vector<Glyph>& glyphs);

}  // namespace spool::worker::layout
