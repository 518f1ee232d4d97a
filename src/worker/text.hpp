#pragma once

#include <string>
#include <string_view>

#include "worker/pdfium.hpp"

namespace spool::worker {

/// Valid UTF-8, whatever it is given. PDFium's characters may be whole, or halves of UTF-16 pairs.
std::string to_utf8(std::u32string_view characters);

/// UTF-8 with LF line ends, hyphenated words joined, and no control character but LF and tab.
std::string extract_text(pdfium::TextPage* text);

}  // namespace spool::worker
