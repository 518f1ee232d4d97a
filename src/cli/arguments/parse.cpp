#include "cli/arguments/parse.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/quote.hpp"
#include "cli/arguments/mistakes.hpp"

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

struct Use {
  const Flag* flag = nullptr;
  /// None until it is known. A flag that takes no value has "true".
  std::optional<std::string> value{};
};

/// The flags in one argument, such as --dpi=300 or -qj2. Only the last may still need its value.
std::vector<Use> uses_in(const CommandInfo& command, const std::string& argument) {
  const std::string form = argument.substr(0, argument.find('='));
  const auto known = [&](const std::string& one) {
    const Flag* const flag = find_flag(command, one);
    if (flag == nullptr) throw UsageError(explain_unknown_flag(form, command));
    return flag->value.empty() ? Use{flag, "true"} : Use{flag};
  };
  if (argument.starts_with("--") || is_long_flag_with_one_dash(command, form)) {
    Use use = known(form);
    if (form.size() < argument.size()) {
      if (use.value) throw UsageError(form + " takes no value");
      use.value = argument.substr(form.size() + 1);
    }
    return {use};
  }
  std::vector<Use> uses;
  for (std::size_t i = 1; i < argument.size(); ++i) {
    Use& use = uses.emplace_back(known({'-', argument[i]}));
    if (use.value) continue;
    if (i + 1 < argument.size()) use.value = argument.substr(i + 1);
    break;
  }
  return uses;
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

/// Puts the inputs in the settings, and gives the flags with their values.
std::vector<Use> split_arguments(const CommandInfo& command, std::span<const std::string> arguments,
                                 Settings& settings) {
  std::vector<Use> uses;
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
      for (Use& use : uses_in(command, argument)) uses.push_back(std::move(use));
      auto& [flag, value] = uses.back();
      if (value) continue;
      if (last || (flag->name != "password" && is_flag(command, arguments[i + 1]))) {
        throw UsageError(base::shortened(argument) + " needs a value: " + std::string(flag->value));
      }
      value = arguments[++i];
      check_dashed_value(*flag, *value, settings);
    }
  }
  return uses;
}

void apply(const Flag& flag, const std::string& value, Settings& settings) {
  try {
    flag.apply != nullptr ? flag.apply(settings, value) : settings.set(flag.option, value);
  } catch (const UsageError& error) {
    throw UsageError(flag.long_form() + ": " + error.what());
  } catch (const pdf::OptionError& error) {
    throw UsageError(flag.long_form() + ": " + std::string(error.cause()));
  }
}

/// Only a warning, because scripts override a default by giving the flag again.
void warn_of_replaced_values(const std::vector<Use>& uses, Settings& settings) {
  std::map<const Flag*, std::string> last;
  for (const auto& [flag, value] : uses) {
    if (!flag->repeatable) last[flag] = *value;
  }
  for (const auto& [flag, value] : uses) {
    const auto kept = last.find(flag);
    if (kept == last.end() || kept->second == *value) continue;
    settings.warnings.push_back(flag->long_form() + " takes one value, so " +
                                base::in_quotes(kept->second) + " replaces " +
                                base::in_quotes(*value));
    last.erase(kept);
  }
}

}  // namespace

Settings parse_arguments(const CommandInfo& command, std::span<const std::string> arguments) {
  Settings settings;
  settings.command = command.command;
  const std::vector<Use> uses = split_arguments(command, arguments, settings);
  for (const auto& [flag, value] : uses) apply(*flag, *value, settings);
  warn_of_replaced_values(uses, settings);
  return settings;
}

}  // namespace spool::cli
