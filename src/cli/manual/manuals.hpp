#pragma once

// Everything that describes the flags, made from their one definition.

#include <string>

#include "cli/arguments/flags.hpp"

namespace spool::cli {

std::string general_help();
std::string command_help(const CommandInfo& command);
/// A flag's summary, choices and details, as a paragraph.
std::string description_of(const Flag& flag);

std::string man_page();
std::string markdown_reference();

std::string bash_completions();
std::string zsh_completions();
std::string fish_completions();

}  // namespace spool::cli
