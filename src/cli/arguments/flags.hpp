#pragma once

// The command line: the library's options, and a few flags of the command's own. The parser,
// --help, the man page, the reference and the completions are all made from it.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments/settings.hpp"

namespace spool::cli {

/// A set of commands, a bit each.
using Commands = unsigned;
constexpr Commands only(Command command) { return 1U << static_cast<unsigned>(command); }

enum class Completes { nothing, file, folder };

struct Flag {
  std::string_view group{};
  Commands commands = 0;
  /// Without dashes.
  std::string name{};
  char letter = 0;
  /// What the help calls its value; empty if it takes none.
  std::string_view value{};
  /// A phrase, short enough for a completion menu.
  std::string_view summary{};
  /// Whole sentences that add to it.
  std::string_view details{};
  std::string default_value{};
  /// If any, the value must be one of these.
  std::vector<std::string_view> choices{};
  Completes completes = Completes::nothing;
  /// Each use adds to the earlier ones. Otherwise the last value counts.
  bool repeatable = false;
  /// The library's option that it stands for, if any.
  std::string_view option{};
  /// Called for each use, in order, in place of setting `option`. Throws UsageError, which need not
  /// name the flag.
  void (*apply)(Settings& settings, const std::string& value) = nullptr;

  bool belongs_to(Command command) const { return (commands & only(command)) != 0; }
  std::string long_form() const { return "--" + name; }
  std::string short_form() const { return letter == 0 ? "" : std::string{'-', letter}; }
};

/// A term and what it means: an example, an exit status, a variable.
struct Entry {
  std::string_view term;
  std::string_view meaning;
};

inline constexpr std::string_view about_inputs =
    "INPUT is a PDF file, - for standard input, or a folder. A folder is searched recursively, in "
    "sorted order, for .pdf in any letter case, skipping dot files and linked folders; the output "
    "mirrors what is below it.";

struct CommandInfo {
  Command command;
  std::string_view name;
  std::string_view summary;
  std::vector<Entry> examples;
  std::string_view operands = "INPUT...";
  std::string_view about_operands = about_inputs;
};

/// In the order of the help, where the flags of a group are together. Those of no command are
/// options that only the library takes.
std::span<const Flag> all_flags();
std::vector<const Flag*> flags_of(Command command);
std::span<const CommandInfo> all_commands();

/// What may stand in place of a command.
std::span<const Flag> general_flags();
std::span<const Entry> exit_statuses();
std::span<const Entry> environment_variables();

inline constexpr std::string_view tagline =
    "render PDF pages in parallel, one bad page costing one page";

}  // namespace spool::cli
