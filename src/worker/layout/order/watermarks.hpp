#pragma once

#include "worker/layout/spans.hpp"

namespace spool::worker::layout {

/// Takes out of `spans`, which have one angle, those in large type that lie across smaller text.
Spans take_watermarks(Spans& spans);

}  // namespace spool::worker::layout
