// The reference of commands and options, in Markdown.

#include <array>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/join.hpp"
#include "cli/manual/manuals.hpp"

namespace spool::cli {
namespace {

std::string escaped(std::string_view text) {
  std::string plain;
  for (const char c : text) {
    if (std::string_view("\\`*_{}[]<>|-").find(c) != std::string_view::npos) plain += '\\';
    plain += c;
  }
  return plain;
}

std::string table_of(std::string_view term, std::span<const Entry> entries) {
  std::string text = fmt::format("| {} | Meaning |\n| --- | --- |\n", term);
  for (const Entry& entry : entries) {
    text += fmt::format("| `{}` | {} |\n", entry.term, escaped(entry.meaning));
  }
  return text;
}

std::string name_of(const Flag& flag) {
  if (flag.option.empty()) return {};
  constexpr std::array targets{"renderer", "page", "batch"};
  const auto target = static_cast<std::size_t>(pdf::option_called(flag.option).target);
  return fmt::format("`{}` ({})", flag.option, targets.at(target));
}

std::string row_of(const Flag& flag) {
  std::vector<std::string_view> commands;
  for (const CommandInfo& command : all_commands()) {
    if (flag.belongs_to(command.command)) commands.push_back(command.name);
  }
  const std::string forms =
      fmt::format("`{}{}{}{}`", flag.letter == 0 ? "" : flag.short_form() + ", ", flag.long_form(),
                  flag.value.empty() ? "" : " ", flag.value);
  return fmt::format("| {} | {} | {} | {} |\n", commands.empty() ? "" : forms,
                     base::join(commands, ", "), name_of(flag), escaped(description_of(flag)));
}

}  // namespace

std::string markdown_reference() {
  std::string text = "# Commands and options\n\n" + escaped(about_inputs) +
                     "\n\nC++, C and Pascal set an option by its name, on a renderer, a page or a "
                     "batch. For an option that has a flag, the name is also a Python keyword, "
                     "unless Python has an iterable in its place.\n";
  for (const CommandInfo& command : all_commands()) {
    text += fmt::format("\n## spool {}\n\n{}.\n\n{}", command.name, escaped(command.summary),
                        table_of("Example", command.examples));
  }
  std::string_view group;
  for (const Flag& flag : all_flags()) {
    if (std::exchange(group, flag.group) != flag.group) {
      text += fmt::format(
          "\n## {}\n\n| Flag | Commands | Name | Meaning |\n| --- | --- | --- | --- |\n", group);
    }
    text += row_of(flag);
  }
  text += "\n## In place of a command\n\n| Flag | Meaning |\n| --- | --- |\n";
  for (const Flag& flag : general_flags()) {
    text += fmt::format("| `{}` | {} |\n", flag.long_form(), escaped(description_of(flag)));
  }
  return text + "\n## Exit status\n\n" + table_of("Status", exit_statuses()) +
         "\n## Environment\n\n" + table_of("Variable", environment_variables());
}

}  // namespace spool::cli
