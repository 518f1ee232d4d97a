#pragma once

#include <string>
#include <string_view>

// The little of XML that metadata and rich text need.

namespace spool::worker {

/// Takes the text up to `end`, and `end` itself, off the start of `rest`.
std::string_view take_until(std::string_view& rest, std::string_view end);

/// Without the white space at its ends.
std::string_view without_space(std::string_view text);

std::string without_entities(std::string_view rest);

/// The text of XHTML, with a line for each paragraph.
std::string without_markup(std::string_view rest);

}  // namespace spool::worker
