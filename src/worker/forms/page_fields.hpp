#pragma once

#include <vector>

#include "worker/parts/page_view.hpp"

namespace spool::worker::forms {

/// The fields that have a widget on the page, each once, in the order of its annotations. The first
/// check box or radio button has the whole form read, once for the document. Throws Failure.
std::vector<pdf::FormField> read_fields(PageView& view);

}  // namespace spool::worker::forms
