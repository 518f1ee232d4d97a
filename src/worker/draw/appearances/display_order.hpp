#pragma once

#include <string>
#include <string_view>

// Enough of shaping for a note or a field. HarfBuzz would do all of it, but loading it
// would slow the start of every worker.

namespace spool::worker::appearances {

/// Puts Arabic and Persian letters in the forms that join them to their neighbours.
std::u32string joined(std::u32string_view text);

/// Whether the letter, even after joined(), needs a font's own rules to look right.
bool needs_shaping(char32_t letter);

/// Whether the first letter is of a script that runs from right to left.
bool starts_right_to_left(std::u32string_view paragraph);

/// One line's characters from left to right.
std::u32string in_display_order(std::u32string_view line, bool right_to_left);

}  // namespace spool::worker::appearances
