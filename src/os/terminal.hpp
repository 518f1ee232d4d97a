#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

// The process's three standard streams, and the terminal that may be behind them.

namespace spool::os {

#ifdef _WIN32
extern const int standard_input;
extern const int standard_output;
extern const int standard_error;
#else
inline constexpr int standard_input = 0;
inline constexpr int standard_output = 1;
inline constexpr int standard_error = 2;
#endif

bool is_terminal(int fd) noexcept;

/// True for a terminal that can erase a line.
bool can_redraw_line(int fd) noexcept;

/// Nothing unless it is a terminal that knows its width.
std::optional<int> terminal_columns(int fd) noexcept;

/// Writes UTF-8, which a Windows console would otherwise take for its own code page.
/// Throws std::system_error.
void write_text(int fd, std::string_view text);

/// Writes a line of the library's to wherever the program has its standard error now.
#ifdef _WIN32
void print_error_line(const std::string& line) noexcept;
#else
inline void print_error_line(const std::string& line) noexcept {
  std::fprintf(stderr, "%s\n", line.c_str());
}
#endif

/// Opens a placeholder for each standard stream that is closed. Otherwise the next file to be
/// opened would get that number, and messages would be written into it. Using a placeholder fails.
void fill_closed_streams() noexcept;

}  // namespace spool::os
