#pragma once

#include <vector>

#include "worker/layout/tags/tags.hpp"
#include "worker/text/characters.hpp"

namespace spool::worker {

/// The page's part of the structure tree. It sets Glyph::tag.
layout::Tags read_tags(const LoadedPage& page, const PageObjects& objects,
                       const pdfium::Matrix& to_shown, std::vector<PageGlyph>& glyphs);

}  // namespace spool::worker
