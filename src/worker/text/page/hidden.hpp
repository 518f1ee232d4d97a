#pragma once

#include <vector>

#include "worker/paint/snapshot.hpp"
#include "worker/text/characters.hpp"

namespace spool::worker {

/// For each glyph, whether no reader sees it: it is covered, has the colour of what it lies on, or
/// is in a layer that is off. An OCR layer counts as seen wherever its scan is. The view is of
/// the whole page, and `annotations` are the boxes of those that may paint over it.
std::vector<bool> find_hidden(const std::vector<PageGlyph>& glyphs, const PageObjects& objects,
                              const std::vector<layout::Box>& annotations,
                              const Snapshot::View& view);

}  // namespace spool::worker
