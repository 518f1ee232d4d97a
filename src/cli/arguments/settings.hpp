#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <spool/pdf/exports.hpp>
#include <spool/pdf/option_table.hpp>

namespace spool::cli {

enum class Command { render, text, info, extract, fill };

/// A wrong call. The message names the flag at fault, and never quotes a password.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What the command line asks for.
struct Settings : pdf::Options {
  Command command = Command::render;
  /// The lines of JSON go to standard output. After resolve(), never together with `json_file`.
  bool json = false;
  std::optional<std::string> json_file{};
  std::optional<std::string> trace{};
  bool progress = false;
  bool quiet = false;
  bool help = false;
  pdf::FilledCopy filled{};
  /// About arguments that are allowed, but probably not what was meant.
  std::vector<std::string> warnings{};

  // As the flags gave them; resolve() turns them into the fields above.
  std::optional<std::string> output{};
  std::vector<std::string> password_files{};
  std::string values_file{};
  bool wants_plain_text = false;

  /// Set by resolve() if the pages go to "-", standard output, or to a pipe or device of this name.
  std::optional<std::string> stream{};
};

/// Checks the flags against each other, fills in what follows from them, and reads the passwords.
/// Throws UsageError or pdf::OptionError.
void resolve(Settings& settings);

}  // namespace spool::cli
