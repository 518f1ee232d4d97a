#pragma once

#include <span>
#include <string_view>

#include "worker/layout/text/writer.hpp"

// Text in which spaces keep words in their places.

namespace spool::worker::layout {

/// With the hyphen that breaks it, if that shows.
std::u32string_view as_printed(const FlowWord& word);

/// The layout format: a line of text for each line of the page, across all its columns. The
/// last one ends in LF too, so that it never runs into the next page's first.
void write_in_place(const Flow& flow, TextWriter& writer);

/// Keeps the indentation, the runs of spaces and the empty lines.
void write_code(std::span<const FlowWord> words, TextWriter& writer);

}  // namespace spool::worker::layout
