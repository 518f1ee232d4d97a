#pragma once

#include "worker/layout/structure/profile.hpp"
#include "worker/pdfium/document.hpp"

namespace spool::worker {

/// What the outline and a few pages tell of the document's headings and running heads. The file
/// alone decides which pages those are, so every worker finds the same. They are read once.
const layout::Profile& sampled_profile(Document& document);

}  // namespace spool::worker
