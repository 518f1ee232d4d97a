#include "cli/arguments/flags.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace spool::cli {
namespace {

using Value = const std::string&;

constexpr Commands render_only = only(Command::render);
constexpr Commands page_commands = render_only | only(Command::text);
constexpr Commands every_command = page_commands | only(Command::info) | only(Command::extract);

constexpr Commands fill_only = only(Command::fill);

Value not_empty(Value text) {
  if (text.empty()) throw UsageError("the value is empty");
  return text;
}

void set_text_format(Settings& settings, Value format) {
  settings.set("text_format", format);
  settings.wants_plain_text = settings.request.text_format == pdf::TextFormat::plain;
}

Flag flag_for(const pdf::Option& option) {
  using Kind = pdf::Option::Kind;
  constexpr std::array<Commands, 4> commands{render_only, page_commands, every_command, 0};
  Flag flag{.group = option.group,
            .commands = commands.at(static_cast<std::size_t>(option.commands)),
            .name = std::string(option.name),
            .letter = option.letter,
            .value = option.value,
            .summary = option.summary,
            .details = option.details,
            .default_value = option.default_value,
            .choices = option.choices,
            .completes = option.kind == Kind::file     ? Completes::file
                         : option.kind == Kind::folder ? Completes::folder
                                                       : Completes::nothing,
            .repeatable = option.repeatable,
            .option = option.name};
  if (option.name == "pages" || option.name == "max_pixels")
    flag.commands |= only(Command::extract);
  std::replace(flag.name.begin(), flag.name.end(), '_', '-');
  constexpr auto for_fill = std::to_array<std::string_view>(
      {"password", "password_file", "font_dir", "jobs", "timeout", "max_memory", "sandbox"});
  if (std::ranges::count(for_fill, option.name) != 0) flag.commands |= fill_only;
  if (flag.default_value == "false") flag.default_value.clear();
  if (option.name == "password_file") {
    // It may be standard input, so it is read only once the call has been found right.
    flag.apply = [](Settings& s, Value v) { s.password_files.push_back(not_empty(v)); };
  } else if (option.name == "text_format") {
    flag.apply = set_text_format;
  } else if (option.name == "files_from") {
    flag.apply = [](Settings& s, Value v) {
      if (!s.batch.files_from.empty()) throw UsageError("it takes one list; join them with cat");
      s.set("files_from", v);
    };
  }
  return flag;
}

// clang-format off
std::vector<Flag> output_flags() {
  constexpr auto text_formats = names(pdf::TextFormat{});
  return {
    {.group = "Output", .commands = render_only, .name = "output", .letter = 'o', .value = "OUT",
     .summary = "Folder, file or - for the images",
     .details = "A folder is made if missing. A name ending in an image extension is one file: one "
                "page, or a multi-page TIFF. - is standard output, in page order.",
     .default_value = "the current folder", .completes = Completes::file,
     .apply = [](Settings& s, Value v) { s.output = not_empty(v); }},
    {.group = "Output", .commands = only(Command::text), .name = "output", .letter = 'o',
     .value = "OUT", .summary = "Folder, file or - for the text",
     .details = "A folder gets a .txt or .md for each input. A name ending in .txt or .md is one file "
                "for them all, and .md implies Markdown.",
     .default_value = "standard output", .completes = Completes::file,
     .apply = [](Settings& s, Value v) { s.output = not_empty(v); }},
    {.group = "Output", .commands = only(Command::text), .name = "format", .letter = 'f',
     .value = "FORMAT", .summary = "The same as --text-format",
     .choices = {text_formats.begin(), text_formats.end()}, .apply = set_text_format},
    {.group = "Output", .commands = fill_only, .name = "output", .letter = 'o', .value = "OUT",
     .summary = "The new PDF, or - for standard output", .completes = Completes::file,
     .apply = [](Settings& s, Value v) { s.output = not_empty(v); }},
    {.group = "Output", .commands = fill_only, .name = "flatten",
     .summary = "Make the values part of the pages, and remove the form",
     .apply = [](Settings& s, Value) { s.filled.options.flatten = true; }},
    {.group = "Input", .commands = fill_only, .name = "values", .value = "FILE",
     .summary = "A JSON object of fields' names and values",
     .details = "- is standard input. 'spool text --json --parts fields' lists the fields.",
     .completes = Completes::file,
     .apply = [](Settings& s, Value v) { s.values_file = not_empty(v); }},
    {.group = "Output", .commands = only(Command::extract), .name = "output", .letter = 'o',
     .value = "OUT", .summary = "Folder for the files",
     .details = "Each input gets a folder in it. No file is replaced: a name that is taken gets a number.",
     .default_value = "the current folder", .completes = Completes::folder,
     .apply = [](Settings& s, Value v) { s.output = not_empty(v); }},
    {.group = "Output", .commands = only(Command::extract), .name = "attachments",
     .summary = "Extract the attached files", .details = "Without this or --images, it does both.",
     .apply = [](Settings& s, Value) { s.set("extract", "attachments"); }},
    {.group = "Output", .commands = only(Command::extract), .name = "images",
     .summary = "Extract the embedded images",
     .details = "A JPEG keeps its bytes, and any other becomes a PNG of its own size.",
     .apply = [](Settings& s, Value) { s.set("extract", "images"); }},
    {.group = "Appearance", .commands = only(Command::text), .name = "region", .value = "X,Y,W,H",
     .summary = "The same as --crop, as text has no pixels",
     .apply = [](Settings& s, Value v) { s.set("crop", v); }},
  };
}

std::vector<Flag> report_flags() {
  return {
    {.commands = every_command, .name = "json",
     .summary = "Print a line of JSON for each page or file",
     .apply = [](Settings& s, Value) { s.json = true; }},
    {.commands = every_command, .name = "json-file", .value = "FILE",
     .summary = "Write the lines of JSON to this file",
     .details = "It replaces the file, and leaves standard output free for -o -.",
     .completes = Completes::file,
     .apply = [](Settings& s, Value v) { s.json_file = not_empty(v); }},
    {.commands = every_command, .name = "trace", .value = "FILE",
     .summary = "Write a timeline of the run to this file",
     .details = "It is in Chrome's trace event JSON, which Perfetto opens.",
     .completes = Completes::file,
     .apply = [](Settings& s, Value v) { s.trace = not_empty(v); }},
    {.commands = page_commands | only(Command::extract), .name = "progress",
     .summary = "Print a plain line of progress now and then",
     .details = "It goes to standard error in place of the bar, and is meant for logs.",
     .apply = [](Settings& s, Value) { s.progress = true; }},
    {.commands = every_command | fill_only, .name = "quiet", .letter = 'q',
     .summary = "No progress bar or summary", .details = "Errors and warnings still show.",
     .apply = [](Settings& s, Value) { s.quiet = true; }},
    {.commands = every_command | fill_only, .name = "help", .letter = 'h', .summary = "Show this help",
     .apply = [](Settings& s, Value) { s.help = true; }},
  };
}
// clang-format on

std::vector<Flag> grouped_flags() {
  std::vector<Flag> flags = output_flags();
  for (const pdf::Option& option : pdf::all_options()) flags.push_back(flag_for(option));
  for (Flag& flag : report_flags()) flags.emplace_back(std::move(flag)).group = "Reports";
  constexpr auto groups = std::to_array<std::string_view>(
      {"Output", "Text and parts", "Pages and size", "Appearance", "Input", "Limits", "Long jobs"});
  const auto rank = [&](const Flag& flag) {
    return std::find(groups.begin(), groups.end(), flag.group);
  };
  std::stable_sort(flags.begin(), flags.end(),
                   [&](const Flag& one, const Flag& other) { return rank(one) < rank(other); });
  return flags;
}

}  // namespace

std::span<const Flag> all_flags() {
  static const std::vector<Flag> flags = grouped_flags();
  return flags;
}

std::vector<const Flag*> flags_of(Command command) {
  std::vector<const Flag*> flags;
  for (const Flag& flag : all_flags()) {
    if (flag.belongs_to(command)) flags.push_back(&flag);
  }
  return flags;
}

std::span<const CommandInfo> all_commands() {
  static const std::vector<CommandInfo> commands{
      {Command::render,
       "render",
       "Write an image of each page",
       {{"spool render report.pdf -o out", "Every page, as PNG at 150 dpi"},
        {"spool render scans/ -o ocr --dpi 300 --only needs-ocr --resume",
         "Text, and images for OCR"},
        {"spool render *.pdf -o thumbs -p 1 --max-side 256 -f jpeg", "Thumbnails"},
        {"spool render report.pdf -o pages.tiff --dpi 200 --mono", "One multi-page TIFF"}}},
      {Command::text,
       "text",
       "Extract the text, plain or as Markdown",
       {{"spool text report.pdf -p 1-3", "To standard output, with a form feed after each page"},
        {"spool text papers/ -o texts", "A .txt for each PDF"},
        {"spool text report.pdf -o report.md", "Markdown, with headings and tables"},
        {"spool text report.pdf -f layout", "Columns stay in their places"}}},
      {Command::info,
       "info",
       "Show pages, sizes, encryption and metadata",
       {{"spool info report.pdf", "For people"}, {"spool info papers/ --json", "For programs"}}},
      {Command::extract,
       "extract",
       "Write the attachments and the embedded images",
       {{"spool extract invoices/ -o xml --attachments", "A folder for each PDF"},
        {"spool extract report.pdf -o out --images -p 1 --json",
         "One page's images, and their names"}}},
      {Command::fill,
       "fill",
       "Write a copy of a form with new values",
       {{"spool fill form.pdf --values anna.json -o anna.pdf", "Fields that can still be changed"},
        {"spool fill form.pdf --values anna.json -o anna.pdf --flatten",
         "Values that are part of the page"}},
       "INPUT --values FILE -o OUT",
       "INPUT is a PDF file, or - for standard input. If the form refuses a name or a value, "
       "nothing is written."}};
  return commands;
}

std::span<const Flag> general_flags() {
  static const std::vector<Flag> flags{
      {.name = "help", .letter = 'h', .summary = "Show this help"},
      {.name = "version", .letter = 'V', .summary = "Show the versions of spool and PDFium"},
      {.name = "generate",
       .value = "KIND",
       .summary = "Print the man page, the reference, or completions",
       .choices = {"man", "markdown", "bash", "zsh", "fish"}}};
  return flags;
}

std::span<const Entry> exit_statuses() {
  static constexpr std::array<Entry, 5> statuses{{
      {"0", "All is done."},
      {"1", "Some input or page failed and the rest is done, or a full disk stopped the run."},
      {"2", "The call was wrong, and nothing is done."},
      {"130, 143", "SIGINT or SIGTERM stopped the run; --resume finishes it."},
      {"141", "The reader of standard output went away."},
  }};
  return statuses;
}

std::span<const Entry> environment_variables() {
  static constexpr std::array<Entry, 3> variables{{
      {"SPOOL_FAST_IMAGES", "If it is off, PDFium draws all images. The pixels are the same."},
      {"SPOOL_PASSWORD", "One more password for the command to try."},
      {"SPOOL_WORKER", "The spool-worker program, in place of the one installed with spool."},
  }};
  return variables;
}

}  // namespace spool::cli
