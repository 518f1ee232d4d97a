#pragma once

#include <vector>

#include "worker/text/characters.hpp"

// What is decided for whole words, before layout has made them. A word is here a run of glyphs that
// are drawn one after another with no gap.

namespace spool::worker {

/// The box of a glyph's advance, from its baseline to the height of a capital.
layout::Box body_of(const layout::Glyph& glyph);

/// Removes the words of which clips leave nothing to read. Those that lose little stay whole.
void remove_clipped_words(std::vector<PageGlyph>& glyphs);

/// Removes the words of an OCR layer that lie on the same words in visible text.
void remove_recognised_copies(std::vector<PageGlyph>& glyphs);

}  // namespace spool::worker
