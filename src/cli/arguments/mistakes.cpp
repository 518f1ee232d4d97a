#include "cli/arguments/mistakes.hpp"

#include <algorithm>
#include <array>

#include "base/edit_distance.hpp"
#include "base/quote.hpp"

namespace spool::cli {
namespace {

constexpr auto pdftoppm_habits = std::to_array<Entry>({
    {"-l", "--pages FIRST-LAST"},
    {"-e", "--pages even"},
    {"-singlefile", "--pages 1 -o FILE.png"},
    {"-png", "--format png"},
    {"-jpeg", "--format jpeg"},
    {"-jpegcmyk", "--format jpeg, which is RGB"},
    {"-jpegopt", "--format jpeg --quality N"},
    {"-tiff", "--format tiff"},
    {"-tiffcompression", "--format tiff, with --mono for Group 4"},
    {"-gray", "--gray"},
    {"-mono", "--mono"},
    {"-transp", "--transparent"},
    {"-rx", "--dpi"},
    {"-ry", "--dpi"},
    {"-scale-to", "--width N --height N, or --max-side N to shrink only"},
    {"-scale-to-x", "--width"},
    {"-scale-to-y", "--height"},
    {"-x", "--region X,Y,W,H"},
    {"-y", "--region X,Y,W,H"},
    {"-W", "--region X,Y,W,H"},
    {"-H", "--region X,Y,W,H"},
    {"-sz", "--region X,Y,W,H"},
    {"-cropbox", "--box crop, which is the default"},
    {"-hide-annotations", "--no-annotations"},
    {"-overprint", "no flag, as spool has no such mode"},
    {"-upw", "--password"},
    {"-opw", "--password"},
    {"-sep", "--name '{stem}_{page}.{ext}'"},
    {"-forcenum", "--name, whose default has the page number"},
    {"-progress", "--progress, or --json"},
});

constexpr std::size_t most_typos = 2;

}  // namespace

std::optional<std::string> explain_pdftoppm_habit(std::string_view argument,
                                                  std::string_view next) {
  if (argument == "-f" && !next.empty() && next.find_first_not_of("0123456789") == next.npos) {
    const std::string page = base::shortened(next);
    return "-f " + page + " is pdftoppm's first page, but here -f is the format; use --pages " +
           page + "- or --pages " + page + "-LAST";
  }
  if (argument == "-layout") return "-layout is a flag of pdftotext; use --text-format layout";
  for (const Entry& habit : pdftoppm_habits) {
    if (habit.term == argument.substr(0, argument.find('='))) {
      return std::string(habit.term) + " is a flag of pdftoppm; use " + std::string(habit.meaning);
    }
  }
  return std::nullopt;
}

std::string explain_unknown_flag(std::string_view flag, const CommandInfo& command) {
  const std::string help = "spool " + std::string(command.name) + " --help";
  const std::string_view bare = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
  const Flag* nearest = nullptr;
  std::size_t least = bare.size() > most_typos ? most_typos + 1 : 0;
  for (const Flag& known : all_flags()) {
    if (known.belongs_to(command.command)) {
      const std::size_t distance = base::edit_distance(bare, known.name);
      if (distance < least) nearest = &known;
      least = std::min(least, distance);
    } else if (known.commands != 0 && (flag == known.long_form() || flag == known.short_form())) {
      return std::string(flag) + " is not a flag of this command; see '" + help + "'";
    }
  }
  const std::string start = "unknown flag " + base::shortened(flag) + "; ";
  for (const Entry& habit : pdftoppm_habits) {
    if (habit.term == flag.substr(1)) return start + "use " + std::string(habit.meaning);
  }
  if (nearest != nullptr) return start + "did you mean " + nearest->long_form() + "?";
  return start + "see '" + help + "'";
}

std::string explain_unknown_command(std::string_view argument) {
  std::string commands;
  for (const CommandInfo& command : all_commands()) {
    if (!commands.empty()) commands += &command == &all_commands().back() ? " or " : ", ";
    commands += command.name;
  }
  if (argument.starts_with('-')) {
    return "the command comes first: " + commands + "; see 'spool --help'";
  }
  const std::string start = base::in_quotes(argument) + " is not a command; ";
  for (const CommandInfo& command : all_commands()) {
    if (base::edit_distance(argument, command.name) <= most_typos) {
      return start + "did you mean " + std::string(command.name) + "?";
    }
  }
  return start + "put " + commands + " before it, or see 'spool --help'";
}

}  // namespace spool::cli
