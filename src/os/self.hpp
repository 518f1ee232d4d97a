#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// What this process can find out about itself.

namespace spool::os {

/// The running program, with links resolved. Empty if it cannot be told.
std::filesystem::path executable_path();

/// The shared library that this code is in, with links resolved. Empty if it is in none.
std::filesystem::path library_path();

/// A copy of the environment, as NAME=value. On Windows the names are put in capitals.
std::vector<std::string> environment();

/// Nothing if it is not set, or if the program is set-user-ID and so must not trust its caller.
std::optional<std::string> environment_variable(const char* name);

/// What main() was given after the program's name. On Windows it is converted to UTF-8.
std::vector<std::string> program_arguments(int argc, char** argv);

/// Where the fonts are that are installed for all users.
std::vector<std::string> system_font_folders();

}  // namespace spool::os
