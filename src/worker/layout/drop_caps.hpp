#pragma once

#include <vector>

#include "worker/layout/spans.hpp"

namespace spool::worker::layout {

/// Moves each drop cap to the start of the first line beside it, wherever it is drawn, and gives it
/// that line's size. If that changes `glyphs`, it returns true, and their `spans` must be made
/// anew.
[[nodiscard]] bool attach_drop_caps(std::vector<Glyph>& glyphs, const std::vector<Span>& spans);

}  // namespace spool::worker::layout
