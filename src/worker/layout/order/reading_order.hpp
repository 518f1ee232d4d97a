#pragma once

#include <vector>

#include "worker/layout/spans.hpp"

namespace spool::worker::layout {

/// Puts spans of one angle in rows, in the order in which a person reads them. It cuts the page at
/// its gutters, and then each part likewise. Where no cut is clear, the order of drawing stands.
std::vector<Row> rows_as_read(Spans spans, std::size_t spans_on_page);

}  // namespace spool::worker::layout
