#pragma once

#include <vector>

#include "worker/text/characters.hpp"

namespace spool::worker {

/// Removes the text objects that only print earlier ones again, for a shadow or for bold, and the
/// start of one that repeats the end of another. Hidden glyphs must be gone by then, or the copy
/// that shows might be the one to go.
void drop_overprints(std::vector<PageGlyph>& glyphs);

}  // namespace spool::worker
