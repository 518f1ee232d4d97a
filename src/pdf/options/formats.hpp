#pragma once

// The words for image formats, which are also the extensions of their files.

#include <optional>
#include <string_view>
#include <vector>

#include <spool/pdf/request.hpp>

namespace spool::pdf::options {

std::vector<std::string_view> format_words();

/// `word` is in lower case, and has no dot.
std::optional<Format> format_called(std::string_view word);

/// `gray` for "pgm", `mono` for "pbm", and otherwise null.
bool PageRequest::*flag_implied_by(std::string_view word);

/// Sets the format, and the colours that "pgm" and "pbm" imply. False if there is no such word.
bool set_format(PageRequest& request, std::string_view word);

/// The extension for the files of a request that has a format.
std::string_view extension_for(const PageRequest& request);

}  // namespace spool::pdf::options
