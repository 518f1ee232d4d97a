#include "cli/arguments/parse.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/quote.hpp"
#include "base/text.hpp"
#include "cli/arguments/mistakes.hpp"
#include "cli/io/words.hpp"

namespace spool::cli {
namespace {

const Flag* find_flag(const CommandInfo& command, const std::string& form) {
  for (const Flag& flag : all_flags()) {
    if (flag.belongs_to(command.command) &&
        (form == flag.long_form() || form == flag.short_form())) {
      return &flag;
    }
  }
  return nullptr;
}

/// True for "-pages" or "-out", which are mistakes, and do not mean -p "ages" or -o "ut".
bool is_long_flag_with_one_dash(const CommandInfo& command, const std::string& form) {
  constexpr std::size_t shortest = 4;
  const auto flags = flags_of(command.command);
  return form.size() >= shortest && std::any_of(flags.begin(), flags.end(), [&](const Flag* flag) {
           return flag->long_form().starts_with('-' + form);
         });
}

/// An unset shell variable makes the next flag the value, and that may be a password.
bool is_flag(const CommandInfo& command, const std::string& argument) {
  return argument.starts_with('-') &&
         find_flag(command, argument.substr(0, argument.find('='))) != nullptr;
}

/// The flag that an argument ends in, such as --dpi=300 or -qj2, and whether its value is attached.
std::pair<const Flag*, bool> identify(const CommandInfo& command, const std::string& argument) {
  const std::string form = argument.substr(0, argument.find('='));
  const Flag* flag = nullptr;
  bool attached = form.size() < argument.size();
  if (argument.starts_with("--")) {
    flag = find_flag(command, form);
    if (flag != nullptr && attached && flag->value.empty())
      throw UsageError(form + " takes no value");
  } else if (!is_long_flag_with_one_dash(command, form)) {
    for (std::size_t i = 1; i < argument.size(); ++i) {
      flag = find_flag(command, {'-', argument[i]});
      attached = i + 1 < argument.size();
      if (flag == nullptr || !flag->value.empty()) break;
    }
  }
  if (flag == nullptr) throw UsageError(explain_unknown_flag(form, command));
  return {flag, attached};
}

/// Checks a value that is an argument of its own and looks like a flag, as in "-o -png".
void check_dashed_value(const Flag& flag, const std::string& value, Settings& settings) {
  const bool names_file = flag.completes != Completes::nothing || flag.name == "name";
  if (!names_file || value.size() < 2 || value[0] != '-') return;
  const std::string way_out = "to mean the name, write " + flag.long_form() + "=NAME";
  if (const auto habit = explain_pdftoppm_habit(value, "")) {
    throw UsageError(flag.long_form() + " needs a value, but " + *habit + "; " + way_out);
  }
  // Only up to any "=", since a password may follow it.
  settings.warnings.push_back(flag.long_form() + " takes " +
                              base::in_quotes(value.substr(0, value.find('='))) +
                              " as a name, though it looks like a flag; " + way_out);
}

/// Separates the inputs from the flags before CLI11 sees them. It would take a file called "[a,b]"
/// for a list, read -png as -p "ng", and repeat all that it does not know, passwords too.
std::vector<std::string> split_arguments(const CommandInfo& command,
                                         std::span<const std::string> arguments,
                                         Settings& settings) {
  std::vector<std::string> flags;
  bool only_inputs = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const bool last = i + 1 == arguments.size();
    if (only_inputs || argument.size() < 2 || argument[0] != '-') {
      settings.batch.inputs.emplace_back(argument);
    } else if (argument == "--") {
      only_inputs = true;
    } else if (auto habit = explain_pdftoppm_habit(argument, last ? "" : arguments[i + 1])) {
      throw UsageError(*habit);
    } else {
      const auto [flag, attached] = identify(command, argument);
      flags.push_back(argument);
      if (argument == flag->long_form() + '=') flags.emplace_back();
      if (flag->value.empty() || attached) continue;
      if (last || (flag->name != "password" && is_flag(command, arguments[i + 1]))) {
        throw UsageError(base::shortened(argument) + " needs a value: " + std::string(flag->value));
      }
      flags.push_back(arguments[++i]);
      check_dashed_value(*flag, flags.back(), settings);
    }
  }
  return flags;
}

std::string chosen(const Flag& flag, const std::string& value) {
  std::string lower = base::lower_case(value);
  if (std::find(flag.choices.begin(), flag.choices.end(), lower) != flag.choices.end())
    return lower;
  throw UsageError(base::in_quotes(value) + " is not one of " + join(flag.choices, ", "));
}

/// Only a warning, because scripts override a default by giving the flag again.
void warn_of_replaced_value(const Flag& flag, const std::vector<std::string>& values,
                            Settings& settings) {
  if (flag.value.empty() || flag.repeatable) return;
  const auto replaced = std::find_if(values.begin(), values.end(), [&](const std::string& value) {
    return value != values.back();
  });
  if (replaced == values.end()) return;
  settings.warnings.push_back(flag.long_form() + " takes one value, so " +
                              base::in_quotes(values.back()) + " replaces " +
                              base::in_quotes(*replaced));
}

void apply_uses(const Flag& flag, const CLI::Option& option, Settings& settings) {
  for (const std::string& value : option.results()) {
    try {
      flag.apply(settings, flag.choices.empty() ? value : chosen(flag, value));
    } catch (const UsageError& error) {
      throw UsageError(flag.long_form() + ": " + error.what());
    }
  }
  warn_of_replaced_value(flag, option.results(), settings);
}

}  // namespace

Settings parse_arguments(const CommandInfo& command, std::span<const std::string> arguments) {
  Settings settings{.command = command.command};
  std::vector<std::string> words = split_arguments(command, arguments, settings);

  CLI::App app;
  app.set_help_flag();
  std::vector<std::pair<const Flag*, const CLI::Option*>> options;
  for (const Flag* flag : flags_of(command.command)) {
    const std::string forms =
        (flag->letter == 0 ? "" : flag->short_form() + ',') + flag->long_form();
    CLI::Option* option = flag->value.empty() ? app.add_flag(forms) : app.add_option(forms);
    options.emplace_back(flag, option->take_all());
  }
  try {
    std::reverse(words.begin(), words.end());
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    throw UsageError(base::shortened(error.what()));
  }
  for (const auto& [flag, option] : options) apply_uses(*flag, *option, settings);
  return settings;
}

}  // namespace spool::cli
