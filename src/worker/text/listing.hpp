#pragma once

#include <vector>

#include "worker/text/characters.hpp"

namespace spool::worker {

/// Every glyph of these text objects, in their order, with the UTF-16 units that PDFium gives.
/// Marked content with a replacement text has at least one glyph, whose text is empty if PDFium
/// gives none. Leaves the page as it was. Throws Failure.
std::vector<PageGlyph> list_glyphs(pdfium::Page* page, const std::vector<PlacedObject>& texts,
                                   const pdfium::Matrix& to_shown);

}  // namespace spool::worker
