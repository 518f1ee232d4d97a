#pragma once

#include <vector>

#include "worker/pdfium/page.hpp"
#include "worker/text/characters.hpp"

namespace spool::worker {

/// Gives glyphs the characters that their font's dictionary has for them where PDFium found none,
/// and the usual characters where a font has private ones or look-alikes. Each text object's glyphs
/// must still be whole.
void decode_glyphs(const LoadedPage& page, std::vector<PageGlyph>& glyphs);

}  // namespace spool::worker
