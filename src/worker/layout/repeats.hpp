#pragma once

#include <vector>

#include "worker/layout/spans.hpp"

namespace spool::worker::layout {

/// In ems, from a glyph to its repeat.
inline constexpr float furthest_shadow = 0.3F;

/// Shadows and imitated bold print a text again, by lines, words or glyphs, and so does a field
/// over its flattened value. Leaves one of each. If that changes `glyphs`, it returns true, and
/// their `spans` must be made anew.
[[nodiscard]] bool remove_repeats(std::vector<Glyph>& glyphs, const std::vector<Span>& spans);

}  // namespace spool::worker::layout
