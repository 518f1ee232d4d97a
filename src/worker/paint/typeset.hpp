#pragma once

#include <string_view>
#include <vector>

#include "worker/layout/glyphs.hpp"

namespace spool::worker {

/// Where a text goes that the file holds as a string only.
struct TextFrame {
  layout::Box box{};  ///< Not empty.
  layout::Point direction{1, 0};
  float size = 0;      ///< In points, or 0 for one that suits the box.
  bool wraps = false;  ///< Then the lines start at the top. Otherwise they are in the middle.
};

/// One glyph for each word, where a viewer would roughly put it. It needs no font, and the whole
/// text stays within the box.
std::vector<layout::Glyph> typeset(std::u32string_view text, const TextFrame& frame);

}  // namespace spool::worker
