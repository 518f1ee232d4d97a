#pragma once

#include <string>
#include <string_view>

namespace spool::pdf::batch {

/// Makes one step of a path from any bytes that a PDF gives as a name. It is the same on every
/// system, and harmless there and in a shell's wildcard or a terminal. There is room to number it.
std::string safe_name(std::string_view given);

/// "a (2).txt" for "a.txt". Number 1 is the name itself.
std::string numbered(std::string_view name, int number);

}  // namespace spool::pdf::batch
