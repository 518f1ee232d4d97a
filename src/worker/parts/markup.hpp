#pragma once

#include <vector>

#include "worker/parts/page_view.hpp"

namespace spool::worker {

/// The page's comments and marks, which the standard calls markup annotations, in the file's order.
/// Hidden ones come only with TextOptions::hidden_text. Throws Failure.
std::vector<pdf::Annotation> read_markup(PageView& view);

}  // namespace spool::worker
