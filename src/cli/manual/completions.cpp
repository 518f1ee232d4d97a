// Summaries go into the scripts unescaped, so they hold no quotes, brackets or colons.

#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/join.hpp"
#include "cli/manual/manuals.hpp"

namespace spool::cli {
namespace {

std::string forms_of(const Flag& flag, std::string_view separator) {
  return (flag.letter == 0 ? "" : flag.short_form().append(separator)) + flag.long_form();
}

std::string bash_values(const Flag& flag) {
  if (flag.value.empty()) return {};
  std::string reply;
  if (!flag.choices.empty())
    reply = fmt::format("_spool_offer -W '{}'; ", base::join(flag.choices, " "));
  if (flag.completes == Completes::file) reply = "_spool_offer -f; ";
  if (flag.completes == Completes::folder) reply = "_spool_offer -d; ";
  return fmt::format("        {}) {}return ;;\n", forms_of(flag, " | "), reply);
}

/// The summary, for use inside single quotes in zsh or fish.
std::string summary_of(const Flag& flag) {
  std::string text;
  for (const char c : flag.summary) text += c == '\'' ? std::string(R"('\'')") : std::string{c};
  return text;
}

std::string zsh_specification(const Flag& flag) {
  std::string action = " ";
  if (!flag.choices.empty()) action = '(' + base::join(flag.choices, " ") + ')';
  if (flag.completes == Completes::file) action = "_files";
  if (flag.completes == Completes::folder) action = "_files -/";
  const bool valued = !flag.value.empty();
  const std::string rest = fmt::format("[{}]{}", summary_of(flag),
                                       valued ? fmt::format(":{}:{}", flag.value, action) : "");
  std::string text = fmt::format("    '*{}{}{}' \\\n", flag.long_form(), valued ? "=" : "", rest);
  if (flag.letter != 0) {
    text += fmt::format("    '*{}{}{}' \\\n", flag.short_form(), valued ? "+" : "", rest);
  }
  return text;
}

std::string fish_line(std::string_view condition, const Flag& flag) {
  std::string line = fmt::format("complete -c spool -n '{}' -l {}", condition, flag.name);
  if (flag.letter != 0) line += fmt::format(" -s {}", flag.letter);
  if (!flag.value.empty()) line += flag.completes == Completes::file ? " -r -F" : " -x";
  if (!flag.choices.empty()) line += fmt::format(" -a '{}'", base::join(flag.choices, " "));
  if (flag.completes == Completes::folder) line += " -a '(__fish_complete_directories)'";
  return line + fmt::format(" -d '{}'\n", summary_of(flag));
}

}  // namespace

std::string bash_completions() {
  std::string cases;
  std::string first_words;
  const auto add_case = [&](std::string_view pattern, const std::vector<const Flag*>& flags) {
    std::string values;
    std::string forms;
    for (const Flag* flag : flags) {
      values += bash_values(*flag);
      forms += flag->long_form() + ' ';
    }
    cases += fmt::format("    {})\n      case $previous in\n{}      esac\n      flags='{}' ;;\n",
                         pattern, values, forms);
  };
  for (const CommandInfo& command : all_commands()) {
    add_case(command.name, flags_of(command.command));
    first_words.append(command.name) += ' ';
  }
  std::vector<const Flag*> general;
  for (const Flag& flag : general_flags()) general.push_back(&flag);
  add_case("*", general);
  return fmt::format(R"sh(# shellcheck shell=bash
_spool_offer() {{
  mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}}

_spool() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} flags
  COMPREPLY=()
  case ${{COMP_WORDS[1]}} in
{}  esac
  if [[ $current == -* ]]; then
    _spool_offer -W "$flags"
  elif ((COMP_CWORD == 1)); then
    _spool_offer -W '{}'
  else
    _spool_offer -o plusdirs -f -X '!*.[Pp][Dd][Ff]'
  fi
}}

complete -o filenames -F _spool spool
)sh",
                     cases, first_words);
}

std::string zsh_completions() {
  std::string text = "#compdef spool\n\ncase $CURRENT:$words[2] in\n";
  std::string commands;
  for (const CommandInfo& command : all_commands()) {
    text += fmt::format("<3->:{})\n  shift words\n  (( CURRENT-- ))\n  _arguments -s -S \\\n",
                        command.name);
    for (const Flag* flag : flags_of(command.command)) text += zsh_specification(*flag);
    text += "    '*:PDF or folder:_files -g \"*.(#i)pdf(-.)\"'\n  ;;\n";
    commands += fmt::format(R"({}\:"{}" )", command.name, command.summary);
  }
  text += "*)\n  _arguments \\\n";
  for (const Flag& flag : general_flags()) text += zsh_specification(flag);
  return text + fmt::format("    '1:command:(({}))'\n  ;;\nesac\n", commands);
}

std::string fish_completions() {
  constexpr std::string_view at_first = "__fish_use_subcommand";
  std::string text = "complete -c spool -f\n";
  for (const Flag& flag : general_flags()) text += fish_line(at_first, flag);
  for (const CommandInfo& command : all_commands()) {
    const std::string within = fmt::format("__fish_seen_subcommand_from {}", command.name);
    text += fmt::format("\ncomplete -c spool -n {} -a {} -d '{}'\n", at_first, command.name,
                        command.summary);
    text +=
        fmt::format("complete -c spool -n '{}' -k -a '(__fish_complete_suffix .pdf)'\n", within);
    for (const Flag* flag : flags_of(command.command)) text += fish_line(within, *flag);
  }
  return text;
}

}  // namespace spool::cli
