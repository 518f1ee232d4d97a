#include <string>
#include <utility>
#include <vector>

#include "base/join.hpp"
#include "cli/manual/manuals.hpp"

namespace spool::cli {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '-': escaped += "\\-"; break;
      case '\\': escaped += "\\e"; break;
      case '\'': escaped += "\\(aq"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string bold(std::string_view text) { return "\\fB" + roff(text) + "\\fR"; }

std::string man_item(const std::string& term, std::string_view meaning) {
  return ".TP\n" + term + '\n' + roff(meaning) + '\n';
}

std::string man_items(std::span<const Entry> entries) {
  std::string text;
  for (const Entry& entry : entries) text += man_item(bold(entry.term), entry.meaning);
  return text;
}

std::string man_flag(const Flag& flag) {
  std::string term =
      (flag.letter == 0 ? "" : bold(flag.short_form()) + ", ") + bold(flag.long_form());
  if (!flag.value.empty()) term += " \\fI" + roff(flag.value) + "\\fR";
  std::vector<std::string_view> commands;
  for (const CommandInfo& command : all_commands()) {
    if (flag.belongs_to(command.command)) commands.push_back(command.name);
  }
  if (!commands.empty() && commands.size() < all_commands().size()) {
    term += " (" + base::join(commands, ", ") + ')';
  }
  return man_item(term, description_of(flag));
}

}  // namespace

std::string man_page() {
  std::string text = ".TH SPOOL 1 \"\" \"spool " SPOOL_COMMAND_VERSION "\" \"User Commands\"\n";
  text += ".nh\n.ad l\n.SH NAME\nspool \\- " + roff(tagline) + "\n.SH SYNOPSIS\n";
  for (const CommandInfo& command : all_commands()) {
    text += bold("spool " + std::string(command.name)) + " \\fI" + roff(command.operands) +
            "\\fR [\\fIFLAG\\fR...]\n.br\n";
  }
  text += ".SH DESCRIPTION\n" + roff(about_inputs) + '\n';
  for (const CommandInfo& command : all_commands()) {
    text += man_item(bold(command.name), std::string(command.summary) + '.');
  }
  text += ".SH EXAMPLES\n";
  for (const CommandInfo& command : all_commands()) text += man_items(command.examples);

  text += ".SH OPTIONS\n";
  std::string_view group;
  for (const Flag& flag : all_flags()) {
    if (flag.commands == 0) continue;
    if (std::exchange(group, flag.group) != flag.group) text += ".SS " + roff(group) + '\n';
    text += man_flag(flag);
  }
  text += ".SS In place of a command\n";
  for (const Flag& flag : general_flags()) text += man_flag(flag);

  text += ".SH EXIT STATUS\n" + man_items(exit_statuses());
  text += ".SH ENVIRONMENT\n" + man_items(environment_variables());
  text += ".SH FILES\n" + man_item(bold(".spool-resume*"),
                                   "In an output folder: which pages are written, for --resume. "
                                   "Deleting them costs only that.");
  return text + ".SH SEE ALSO\n" + bold("pdftoppm") + "(1), " + bold("mutool") + "(1)\n";
}

}  // namespace spool::cli
