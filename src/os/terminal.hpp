#pragma once

#include <optional>

// The process's three standard streams, and the terminal that may be behind them.

namespace spool::os {

inline constexpr int standard_input = 0;
inline constexpr int standard_output = 1;
inline constexpr int standard_error = 2;

bool is_terminal(int fd) noexcept;

/// True for a terminal that can erase a line.
bool can_redraw_line(int fd) noexcept;

/// Nothing unless it is a terminal that knows its width.
std::optional<int> terminal_columns(int fd) noexcept;

/// Opens a placeholder for each standard stream that is closed. Otherwise the next file to be
/// opened would get that number, and messages would be written into it. Using a placeholder fails.
void fill_closed_streams() noexcept;

}  // namespace spool::os
