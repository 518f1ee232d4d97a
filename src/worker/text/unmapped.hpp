#pragma once

#include <vector>

#include "worker/text/characters.hpp"

namespace spool::worker {

/// Gives U+FFFD to each glyph whose character is not known, and leaves `unmapped` set on just
/// those. Afterwards no text holds a control character, and white space only stands alone.
void replace_unmapped(std::vector<PageGlyph>& glyphs);

/// Whether the unmapped and private-use glyphs are writing or may change a number, and are not only
/// a few symbols such as bullets.
bool has_unmapped_letters(const std::vector<PageGlyph>& glyphs);

}  // namespace spool::worker
