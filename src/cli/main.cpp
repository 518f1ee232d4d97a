#include <algorithm>
#include <cstdio>
#include <exception>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cli/arguments/mistakes.hpp"
#include "cli/arguments/parse.hpp"
#include "cli/commands.hpp"
#include "cli/io/output.hpp"
#include "cli/manual/manuals.hpp"
#include "cli/report/messages.hpp"
#include "os/self.hpp"
#include "os/signals.hpp"
#include "os/terminal.hpp"

namespace spool::cli {
namespace {

int show(const std::string& text) {
  Output().write(text);
  return exit_status::done;
}

const CommandInfo* find_command(const std::string& name) {
  const auto commands = all_commands();
  const auto found = std::find_if(commands.begin(), commands.end(),
                                  [&](const CommandInfo& command) { return command.name == name; });
  return found == commands.end() ? nullptr : &*found;
}

std::string generated(const std::string& kind) {
  if (kind == "man") return man_page();
  if (kind == "markdown") return markdown_reference();
  if (kind == "bash") return bash_completions();
  if (kind == "zsh") return zsh_completions();
  if (kind == "fish") return fish_completions();
  throw UsageError("--generate needs one of man, markdown, bash, zsh and fish");
}

int dispatch(std::span<const std::string> arguments, Console& console) {
  if (arguments.empty()) {
    std::fputs(general_help().c_str(), stderr);
    return exit_status::wrong_call;
  }
  const std::string& first = arguments[0];
  const std::string second = arguments.size() > 1 ? arguments[1] : "";
  if (const CommandInfo* command = find_command(first)) {
    Settings settings = parse_arguments(*command, arguments.subspan(1));
    if (settings.help) return show(command_help(*command));
    for (const std::string& warning : settings.warnings) console.say("warning: " + warning);
    resolve(settings);
    return run_command(std::move(settings), console);
  }
  if (first == "--help" || first == "-h" || first == "help") {
    const CommandInfo* command = find_command(second);
    return show(command != nullptr ? command_help(*command) : general_help());
  }
  if (first == "--version" || first == "-V") return print_version(console);
  if (first == "--generate") return show(generated(second));
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string next = i + 1 < arguments.size() ? arguments[i + 1] : "";
    if (const auto habit = explain_pdftoppm_habit(arguments[i], next)) {
      throw UsageError(*habit + ", after 'spool render'");
    }
  }
  throw UsageError(explain_unknown_command(first));
}

int run_program(const std::vector<std::string>& arguments) {
  os::fill_closed_streams();
  os::ignore_write_signals();
  Console console;
  try {
    return dispatch(arguments, console);
  } catch (const UsageError& error) {
    console.say(error.what());
    return exit_status::wrong_call;
  } catch (const pdf::OptionError& error) {
    console.say(error.in_flags());
    return exit_status::wrong_call;
  } catch (const OutputError& error) {
    if (error.code() == std::errc::broken_pipe) return exit_status::reader_gone;
    console.say(error.what());
  } catch (const std::exception& error) {
    console.say(without_program_name(error.what()));
  }
  return exit_status::failed;
}

}  // namespace
}  // namespace spool::cli

int main(int argc, char** argv) {
  return spool::cli::run_program(spool::os::program_arguments(argc, argv));
}
