#pragma once

#include <string>

#include "worker/pdfium/page.hpp"

namespace spool::worker {

/// UTF-8 with LF line ends, hyphenated words joined, and no control character but LF and tab.
std::string extract_text(const LoadedPage& page);

}  // namespace spool::worker
