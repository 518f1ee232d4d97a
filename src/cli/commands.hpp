#pragma once

#include "cli/arguments/settings.hpp"
#include "cli/io/console.hpp"

namespace spool::cli {

namespace exit_status {
inline constexpr int done = 0;
inline constexpr int failed = 1;
inline constexpr int wrong_call = 2;
/// What a shell shows for a program that SIGPIPE has ended.
inline constexpr int reader_gone = 141;
}  // namespace exit_status

// Each returns the exit status, and may throw UsageError, pdf::OptionError or OutputError.

/// Runs any of the commands.
int run_command(Settings settings, Console& console);
int print_version(Console& console);

}  // namespace spool::cli
