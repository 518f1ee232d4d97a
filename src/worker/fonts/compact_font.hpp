#pragma once

#include <array>
#include <span>
#include <string>

#include "worker/fonts/installed_fonts.hpp"

// A subset is made afresh from outlines, so TrueType and CFF fonts, collections too, all take one
// way. It has no hints. HarfBuzz would keep them, but loading it would slow the start of every
// worker.

namespace spool::worker {

struct CompactFont {
  std::string program{};     ///< In the Compact Font Format, keyed by CID.
  std::array<int, 4> box{};  ///< Around all glyphs, in thousandths of an em.
};

/// The glyphs get the CIDs from 1. There must be at least one, and fewer than 65,535.
CompactFont make_compact_font(const std::string& name, std::span<const GlyphOutline> glyphs);

}  // namespace spool::worker
