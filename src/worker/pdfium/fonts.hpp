#pragma once

#include <string>
#include <vector>

#include "worker/pdfium/calls.hpp"

namespace spool::worker {

/// The folders that PDFium searches by default, and then `extra`.
std::vector<std::string> font_folders(const std::vector<std::string>& extra);

/// Whether some of the page's visible text comes out blank or as the wrong letters, because its
/// font is not embedded and no other can show it. One that merely looks different does not count.
bool loses_text(pdfium::Page* page);

}  // namespace spool::worker
