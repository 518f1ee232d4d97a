#pragma once

#include "worker/layout/page/spellings.hpp"
#include "worker/pdfium/document.hpp"

namespace spool::worker {

/// The spellings on a few pages, which tell a word's own hyphen from one that only breaks it. The
/// file alone decides which pages those are, so every worker finds the same. They are read once.
const layout::Spellings& sampled_spellings(Document& document);

}  // namespace spool::worker
