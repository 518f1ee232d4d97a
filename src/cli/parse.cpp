#include "cli/parse.hpp"

#include <algorithm>
#include <vector>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.hpp"
#include "cli/mistakes.hpp"
#include "cli/words.hpp"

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

/// As "-pages" or "-out", which are slips, and not -p "ages" or -o "ut".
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

/// Parts the inputs from the flags before CLI11 sees them. It would take a file called "[a,b]" for
/// a list, read -png as -p "ng", and repeat all that it does not know, passwords too.
std::vector<std::string> sift(const CommandInfo& command, std::span<const std::string> arguments,
                              std::vector<std::filesystem::path>& inputs) {
  std::vector<std::string> flags;
  bool only_inputs = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const bool last = i + 1 == arguments.size();
    if (only_inputs || argument.size() < 2 || argument[0] != '-') {
      inputs.emplace_back(argument);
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
        throw UsageError(argument + " needs a value: " + std::string(flag->value));
      }
      flags.push_back(arguments[++i]);
    }
  }
  return flags;
}

std::string chosen(const Flag& flag, const std::string& value) {
  std::string lower = base::lower_case(value);
  if (std::find(flag.choices.begin(), flag.choices.end(), lower) != flag.choices.end())
    return lower;
  throw UsageError("'" + value + "' is not one of " + join(flag.choices, ", "));
}

void apply_uses(const Flag& flag, const CLI::Option& option, Settings& settings) {
  for (const std::string& value : option.results()) {
    try {
      flag.apply(settings, flag.choices.empty() ? value : chosen(flag, value));
    } catch (const UsageError& error) {
      throw UsageError(flag.long_form() + ": " + error.what());
    }
  }
}

}  // namespace

Settings parse_arguments(const CommandInfo& command, std::span<const std::string> arguments) {
  Settings settings{.command = command.command};
  std::vector<std::string> words = sift(command, arguments, settings.batch.inputs);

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
    throw UsageError(error.what());
  }
  for (const auto& [flag, option] : options) apply_uses(*flag, *option, settings);
  return settings;
}

}  // namespace spool::cli
