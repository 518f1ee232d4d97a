#pragma once

#include <vector>

#include "worker/layout/glyphs.hpp"

namespace spool::worker::layout {

/// Indic scripts, Burmese and Khmer draw some vowel signs before the consonants that they follow in
/// Unicode. Makes one glyph of each such syllable, with its text in the order of typing. Thai and
/// Lao are typed as they are drawn, and stay so.
void order_syllables(std::vector<Glyph>& glyphs);

}  // namespace spool::worker::layout
