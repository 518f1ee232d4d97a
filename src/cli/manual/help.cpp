#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/join.hpp"
#include "cli/manual/manuals.hpp"

namespace spool::cli {
namespace {

constexpr std::size_t help_width = 80;

/// `head`, and then `text` in a column that starts at `indent`.
std::string in_column(std::string head, std::string_view text, std::size_t indent) {
  std::string lines;
  if (!head.empty() && head.size() + 2 > indent) lines = std::exchange(head, {}) + '\n';
  head.resize(indent, ' ');
  while (!text.empty()) {
    const std::size_t room = help_width - indent;
    const std::size_t end = text.size() <= room ? text.size() : text.rfind(' ', room);
    lines.append(head).append(text.substr(0, end)) += '\n';
    text.remove_prefix(std::min(end, text.size() - 1) + 1);
    head.assign(indent, ' ');
  }
  return lines;
}

std::string flag_help(const Flag& flag) {
  std::string head = flag.letter == 0 ? "      " : "  " + flag.short_form() + ", ";
  head += flag.long_form();
  if (!flag.value.empty()) head.append(" ").append(flag.value);
  return in_column(head, description_of(flag), 28);
}

std::string examples_help(const CommandInfo& command) {
  std::string text;
  for (const Entry& example : command.examples) {
    text.append("  ").append(example.term).append("\n      ").append(example.meaning) += '\n';
  }
  return text;
}

std::string entries_help(std::string_view title, std::span<const Entry> entries) {
  std::string text = '\n' + std::string(title) + ":\n";
  for (const Entry& entry : entries) {
    text += in_column("  " + std::string(entry.term), entry.meaning, 18);
  }
  return text;
}

}  // namespace

std::string description_of(const Flag& flag) {
  std::string text(flag.summary);
  if (!flag.choices.empty()) text += ": " + base::join(flag.choices, ", ");
  text += '.';
  if (!flag.details.empty()) text.append(" ").append(flag.details);
  if (flag.repeatable) text += " Repeatable.";
  if (!flag.default_value.empty()) text += " Default: " + flag.default_value + '.';
  return text;
}

std::string general_help() {
  std::string text = "Examples:\n";
  std::vector<Entry> commands;
  for (const CommandInfo& command : all_commands()) {
    text += examples_help(command);
    commands.push_back({command.name, command.summary});
  }
  text += "\nUsage: spool COMMAND INPUT... [FLAG...]\n" + entries_help("Commands", commands);
  text += '\n' + in_column("", about_inputs, 0) + "\nIn place of a command:\n";
  for (const Flag& flag : general_flags()) text += flag_help(flag);
  return text + entries_help("Environment", environment_variables()) +
         entries_help("Exit status", exit_statuses()) +
         "\n'spool render --help' lists the flags of a command, and 'man spool' all of them.\n";
}

std::string command_help(const CommandInfo& command) {
  std::string text = "Examples:\n" + examples_help(command);
  text.append("\nUsage: spool ").append(command.name).append(" ");
  text.append(command.operands).append(" [FLAG...]\n\n");
  text +=
      in_column("", std::string(command.summary).append(". ").append(command.about_operands), 0);
  std::string_view group;
  for (const Flag* flag : flags_of(command.command)) {
    if (std::exchange(group, flag->group) != flag->group) text.append("\n").append(group) += ":\n";
    text += flag_help(*flag);
  }
  return text;
}

}  // namespace spool::cli
