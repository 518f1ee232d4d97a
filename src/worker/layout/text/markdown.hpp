#pragma once

#include "worker/layout/text/layout.hpp"
#include "worker/layout/text/writer.hpp"

namespace spool::worker::layout {

/// GitHub's. It takes the links from the context, and whether the page needs OCR.
void write_markdown(const Flow& flow, const Context& context, TextWriter& writer);

}  // namespace spool::worker::layout
