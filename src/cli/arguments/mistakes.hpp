#pragma once

// Messages for the usual mistakes on a command line, each with its remedy.

#include <optional>
#include <string>
#include <string_view>

#include "cli/arguments/flags.hpp"

namespace spool::cli {

/// Set if `argument` is a flag of pdftoppm's that is none of ours. `next` is the argument after it.
std::optional<std::string> explain_pdftoppm_habit(std::string_view argument, std::string_view next);

/// `flag` is without any "=VALUE", which might be a password.
std::string explain_unknown_flag(std::string_view flag, const CommandInfo& command);

std::string explain_unknown_command(std::string_view argument);

}  // namespace spool::cli
