#pragma once

#include "worker/pdfium/page.hpp"

namespace spool::worker {

/// Makes an appearance for each annotation that has no stored one, if PDFium would leave it out or
/// drop some of its letters. It lasts for as long as the document is loaded. Returns whether all
/// annotations that should show now do, and in full.
[[nodiscard]] bool supply_appearances(const LoadedPage& page);

}  // namespace spool::worker
