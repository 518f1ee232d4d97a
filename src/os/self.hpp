#pragma once

#include <filesystem>
#include <string>
#include <vector>

// What this process can find out about itself.

namespace spool::os {

/// The running program, with links resolved. Empty if it cannot be told.
std::filesystem::path executable_path();

/// The shared library that this code is in, with links resolved. Empty if it is in none.
std::filesystem::path library_path();

/// A copy of the environment, as NAME=value.
std::vector<std::string> environment();

}  // namespace spool::os
