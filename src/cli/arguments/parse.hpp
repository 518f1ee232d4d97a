#pragma once

#include <span>
#include <string>

#include "cli/arguments/flags.hpp"
#include "cli/arguments/settings.hpp"

namespace spool::cli {

/// Reads the arguments that follow a command's name. Throws UsageError.
Settings parse_arguments(const CommandInfo& command, std::span<const std::string> arguments);

}  // namespace spool::cli
