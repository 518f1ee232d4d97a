#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "worker/pdfium.hpp"

namespace spool::worker {

/// The folders that PDFium searches by default, and then `extra`.
std::vector<std::string> font_folders(const std::vector<std::string>& extra);

using FontSet = std::unordered_set<pdfium::Font*>;

/// The fonts of a page's visible text that the file does not embed. The document owns them.
FontSet substituted_fonts(pdfium::Page* page);

/// Whether some text comes out blank or as the wrong letters, because the fonts that stand in for
/// `substituted` cannot show it. A stand-in that merely looks different does not count.
bool loses_text(pdfium::TextPage* text, const FontSet& substituted);

}  // namespace spool::worker
