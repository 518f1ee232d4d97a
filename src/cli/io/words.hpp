#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace spool::cli {

/// "1 page", "2 pages".
std::string counted(int count, std::string_view noun);
/// "0.4s", "42s", "3m05s", "2h10m".
std::string duration_text(std::chrono::duration<double> time);

/// Safe to show on a terminal: control characters, marks that reorder text and bytes that are not
/// UTF-8 become escapes such as \x1b. Those of `keep` stay as they are.
std::string printable(std::string_view text, std::string_view keep = {});

}  // namespace spool::cli
