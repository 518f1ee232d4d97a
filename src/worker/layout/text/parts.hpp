#pragma once

#include <functional>

#include "worker/layout/text/layout.hpp"
#include "worker/layout/text/writer.hpp"

namespace spool::worker::layout {

/// Gives a box as the result has it.
using ToBounds = std::function<pdf::Bounds(const Box&)>;

/// Fills in the lists that `options` asks for. `written` has recorded the flow's places.
void add_parts(const Flow& flow, const TextWriter& written, const Options& options,
               const ToBounds& to_bounds, Text& text);

}  // namespace spool::worker::layout
