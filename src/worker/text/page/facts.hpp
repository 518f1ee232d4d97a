#pragma once

#include <vector>

#include <spool/pdf/parts.hpp>

#include "worker/paint/snapshot.hpp"
#include "worker/text/characters.hpp"
#include "worker/text/objects.hpp"

namespace spool::worker {

struct PageFacts : pdf::PageFacts {
  bool unmapped_letters = false;  ///< The cause for the warning of that name.
};

/// They are about the part of the page in the view. No count includes spaces.
PageFacts find_facts(const PageObjects& objects, const std::vector<PageGlyph>& glyphs,
                     const Snapshot::View& view);

}  // namespace spool::worker
