#include "cli/arguments/flags.hpp"

#include <array>
#include <utility>

#include "base/quote.hpp"
#include "cli/arguments/quantities.hpp"
#include "os/file.hpp"

namespace spool::cli {
namespace {

using Value = const std::string&;

constexpr Commands render_only = only(Command::render);
constexpr Commands page_commands = render_only | only(Command::text);
constexpr Commands every_command = page_commands | only(Command::info);

int parse_side(Value text) { return parse_integer(text, 1, 1 << 24); }

Value not_empty(Value text) {
  if (text.empty()) throw UsageError("the value is empty");
  return text;
}

void add_font_folder(Settings& settings, Value path) {
  if (!os::is_folder(path)) {
    throw UsageError(base::in_quotes(path) + " is not a folder");
  }
  settings.renderer.font_dirs.emplace_back(path);
}

void set_rotation(Settings& settings, Value text) {
  const int degrees = parse_integer(text, -360, 360);
  if (degrees % 90 != 0) throw UsageError(base::in_quotes(text) + " is not a multiple of 90");
  settings.batch.render.rotate = (degrees + 360) % 360;
}

void set_sandbox(Settings& settings, Value mode) {
  using enum pdf::Sandbox;
  settings.renderer.sandbox = mode == "require" ? require : mode == "off" ? off : automatic;
}

// clang-format off
std::vector<Flag> output_flags() {
  return {
    {.commands = render_only, .name = "output", .letter = 'o', .value = "OUT",
     .summary = "Folder, file or - for the images",
     .details = "A folder is made if missing. A name ending in an image extension is one file: one "
                "page, or a multi-page TIFF. - is standard output, in page order. Default: the "
                "current folder.",
     .completes = Completes::file,
     .apply = [](Settings& s, Value v) { s.output = not_empty(v); }},
    {.commands = only(Command::text), .name = "output", .letter = 'o', .value = "OUT",
     .summary = "Folder, file or - for the text",
     .details = "A folder gets a .txt for each input. A name ending in .txt is one file for them "
                "all. Default: standard output.",
     .completes = Completes::file,
     .apply = [](Settings& s, Value v) { s.output = not_empty(v); }},
    {.commands = page_commands, .name = "name", .value = "TEMPLATE",
     .summary = "How to name the files in the folder",
     .details = "Made of {stem}, {name}, {page}, {page:04} and {ext}; {page} is padded to the page "
                "count's width. Without it, TIFF and text files hold all pages of their input. "
                "Default: {stem}-{page}.{ext}, and {stem}.{ext} for text.",
     .apply = [](Settings& s, Value v) { s.batch.name = not_empty(v); }},
    {.commands = render_only, .name = "format", .letter = 'f', .value = "FORMAT",
     .summary = "Image format",
     .details = "Default: that of an extension in --output or --name, or else png.",
     .choices = {"png", "jpeg", "jpg", "webp", "tiff", "tif", "ppm", "pgm", "pbm"},
     .apply = [](Settings& s, Value v) { s.format = v; }},
    {.commands = render_only, .name = "quality", .value = "N",
     .summary = "Quality of JPEG and WebP, from 1 to 100", .details = "Default: 90.",
     .apply = [](Settings& s, Value v) { s.batch.encode.quality = parse_integer(v, 1, 100); }},
    {.commands = render_only, .name = "compression", .value = "MODE",
     .summary = "Trade speed for smaller files", .details = "Default: fast.",
     .choices = {"fast", "small"},
     .apply = [](Settings& s, Value v) {
       s.batch.encode.compression = v == "small" ? pdf::Compression::small : pdf::Compression::fast;
     }},
  };
}

std::vector<Flag> text_flags() {
  return {
    {.commands = render_only, .name = "text",
     .summary = "Also write a .txt beside each image",
     .apply = [](Settings& s, Value) { s.batch.encode.text = true; }},
    {.commands = render_only, .name = "only", .value = "PAGES",
     .summary = "Draw only the pages that need OCR",
     .details = "Every page gets its .txt, as with --text.", .choices = {"needs-ocr"},
     .apply = [](Settings& s, Value) { s.batch.encode.only_needs_ocr = true; }},
    {.commands = page_commands, .name = "order", .value = "ORDER",
     .summary = "The order of the text",
     .details = "Default: reading, which takes columns one after another and tables by rows. "
                "content is the order in which the file draws it.",
     .choices = {"reading", "content"},
     .apply = [](Settings& s, Value v) {
       s.batch.encode.order = v == "content" ? pdf::TextOrder::content : pdf::TextOrder::reading;
     }},
    {.commands = page_commands, .name = "words",
     .summary = "Add each word and its box to the JSON",
     .details = "Boxes are in the pixels of the image, or in points if there is only text.",
     .apply = [](Settings& s, Value) { s.batch.encode.words = true; }},
  };
}

std::vector<Flag> size_flags() {
  return {
    {.commands = page_commands, .name = "pages", .letter = 'p', .value = "PAGES",
     .summary = "Which pages, counted from 1",
     .details = "Such as 1-3,7,10- or last, odd, even. Clamped to each file; an error only if "
                "nothing is left. Default: all.",
     .repeatable = true,
     .apply = [](Settings& s, Value v) {
       s.batch.pages += (s.batch.pages.empty() ? "" : ",") + not_empty(v);
     }},
    {.commands = render_only, .name = "dpi", .letter = 'r', .value = "DPI",
     .summary = "Resolution", .details = "Default: 150.",
     .apply = [](Settings& s, Value v) { s.batch.render.dpi = parse_dpi(v); s.has_dpi = true; }},
    {.commands = render_only, .name = "width", .value = "PIXELS",
     .summary = "Fit pages to this width, keeping their aspect",
     .apply = [](Settings& s, Value v) { s.batch.render.width = parse_side(v); }},
    {.commands = render_only, .name = "height", .value = "PIXELS",
     .summary = "Fit pages to this height, keeping their aspect",
     .details = "With --width, they fit inside both.",
     .apply = [](Settings& s, Value v) { s.batch.render.height = parse_side(v); }},
    {.commands = render_only, .name = "max-side", .value = "PIXELS",
     .summary = "Shrink pages until no side is longer", .details = "It never enlarges.",
     .apply = [](Settings& s, Value v) { s.batch.render.max_side = parse_side(v); }},
  };
}

std::vector<Flag> appearance_flags() {
  return {
    {.commands = render_only, .name = "gray", .summary = "Shades of grey",
     .apply = [](Settings& s, Value) { s.batch.render.gray = true; }},
    {.commands = render_only, .name = "mono", .summary = "Black and white, one bit a pixel",
     .details = "TIFF then uses Group 4.",
     .apply = [](Settings& s, Value) { s.batch.render.mono = true; }},
    {.commands = render_only, .name = "rgb", .summary = "Always three channels",
     .details = "Otherwise the PNG of a page with no colour has one.",
     .apply = [](Settings& s, Value) { s.batch.encode.rgb = true; }},
    {.commands = render_only, .name = "transparent",
     .summary = "Leave the paper transparent", .details = "For png, webp and tiff.",
     .apply = [](Settings& s, Value) { s.batch.render.transparent = true; }},
    {.commands = render_only, .name = "rotate", .value = "DEGREES",
     .summary = "Turn pages clockwise by 90, 180 or 270", .apply = set_rotation},
    {.commands = render_only, .name = "region", .value = "X,Y,W,H",
     .summary = "Draw only this part of each page",
     .details = "In output pixels from the top left, after scaling and turning. It also bounds "
                "the text.",
     .apply = [](Settings& s, Value v) { s.batch.render.region = parse_region(v); }},
    {.commands = only(Command::text), .name = "region", .value = "X,Y,W,H",
     .summary = "The same as --crop, as text has no pixels",
     .apply = [](Settings& s, Value v) { s.batch.render.crop = parse_crop(v); }},
    {.commands = page_commands, .name = "crop", .value = "X,Y,W,H",
     .summary = "Take only this part of each page, in points",
     .details = "From the top left of the page as it is shown. A point is 1/72 inch.",
     .apply = [](Settings& s, Value v) { s.batch.render.crop = parse_crop(v); }},
    {.commands = render_only, .name = "box", .value = "BOX",
     .summary = "Which box bounds the page", .details = "Default: crop, as viewers show it.",
     .choices = {"crop", "media"},
     .apply = [](Settings& s, Value v) {
       s.batch.render.box = v == "media" ? pdf::Box::media : pdf::Box::crop;
     }},
    {.commands = render_only, .name = "no-annotations",
     .summary = "Leave out annotations and form fields",
     .apply = [](Settings& s, Value) { s.batch.render.annotations = false; }},
    {.commands = page_commands, .name = "font-dir", .value = "DIR",
     .summary = "Also look here for fonts that are not embedded", .details = "Repeatable.",
     .completes = Completes::folder, .repeatable = true, .apply = add_font_folder},
  };
}

std::vector<Flag> input_flags() {
  return {
    {.commands = every_command, .name = "password", .value = "PASSWORD",
     .summary = "A user or owner password to try",
     .details = "Repeatable. Other users of the machine can see a command line, but not "
                "--password-file or SPOOL_PASSWORD.",
     .repeatable = true,
     .apply = [](Settings& s, Value v) { s.batch.passwords.push_back(v); }},
    {.commands = every_command, .name = "password-file", .value = "FILE",
     .summary = "Passwords to try, one a line", .details = "Repeatable. At most 1 MiB each.",
     .completes = Completes::file, .repeatable = true,
     .apply = [](Settings& s, Value v) { s.password_files.push_back(not_empty(v)); }},
    {.commands = every_command, .name = "files-from", .value = "FILE",
     .summary = "Read more inputs from a list, one a line", .details = "- is standard input.",
     .completes = Completes::file,
     .apply = [](Settings& s, Value v) {
       if (!s.batch.files_from.empty()) throw UsageError("it takes one list; join them with cat");
       s.batch.files_from = not_empty(v);
     }},
    {.commands = every_command, .name = "null", .letter = '0',
     .summary = "Names in the list end in a NUL", .details = "As find -print0 writes them.",
     .apply = [](Settings& s, Value) { s.batch.null_separated = true; }},
    {.commands = every_command, .name = "root", .value = "DIR",
     .summary = "Mirror where each input lies below DIR", .completes = Completes::folder,
     .apply = [](Settings& s, Value v) { s.batch.root = not_empty(v); }},
  };
}

std::vector<Flag> limit_flags() {
  return {
    {.commands = every_command, .name = "jobs", .letter = 'j', .value = "N",
     .summary = "Worker processes", .details = "Default: one for each usable CPU.",
     .apply = [](Settings& s, Value v) { s.renderer.workers = parse_integer(v, 1, 1024); }},
    {.commands = every_command, .name = "timeout", .value = "TIME",
     .summary = "Limit for one page or one open",
     .details = "Such as 2, 2s, 500ms or 5m; 0 is none. Default: 120s.",
     .apply = [](Settings& s, Value v) { s.renderer.timeout = parse_duration(v); }},
    {.commands = every_command, .name = "max-memory", .value = "SIZE",
     .summary = "Limit for one worker", .details = "Such as 512M; 0 is none. Default: 4G.",
     .apply = [](Settings& s, Value v) { s.renderer.max_memory = parse_bytes(v); }},
    {.commands = render_only, .name = "max-pixels", .value = "N",
     .summary = "Limit for one image", .details = "0 is none. Default: 400M, or 400 million.",
     .apply = [](Settings& s, Value v) { s.renderer.max_pixels = parse_pixels(v); }},
    {.commands = every_command, .name = "sandbox", .value = "MODE",
     .summary = "How strictly to confine the workers",
     .details = "Default: auto, which uses what the kernel allows and says what it does not.",
     .choices = {"auto", "require", "off"}, .apply = set_sandbox},
  };
}

std::vector<Flag> long_job_flags() {
  return {
    {.commands = page_commands, .name = "resume",
     .summary = "Skip pages that are written already",
     .details = "Those from the same input with the same options, by any earlier run.",
     .apply = [](Settings& s, Value) { s.batch.resume = true; }},
    {.commands = page_commands, .name = "shard", .value = "I/N",
     .summary = "Take share I, from 0, of N",
     .details = "The N shares cover each page once, and may write to one folder. A list is shared "
                "out 1,024 names at a time, so a shorter one must end before work starts.",
     .apply = [](Settings& s, Value v) { s.batch.shard = parse_shard(v); }},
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
    {.commands = page_commands, .name = "progress",
     .summary = "Print a plain line of progress now and then",
     .details = "It goes to standard error in place of the bar, and is meant for logs.",
     .apply = [](Settings& s, Value) { s.progress = true; }},
    {.commands = every_command, .name = "quiet", .letter = 'q',
     .summary = "No progress bar or summary", .details = "Errors and warnings still show.",
     .apply = [](Settings& s, Value) { s.quiet = true; }},
    {.commands = every_command, .name = "help", .letter = 'h', .summary = "Show this help",
     .apply = [](Settings& s, Value) { s.help = true; }},
  };
}
// clang-format on

std::vector<Flag> grouped_flags() {
  std::vector<Flag> flags;
  const auto add = [&](std::string_view group, std::vector<Flag> members) {
    for (Flag& flag : members) flags.emplace_back(std::move(flag)).group = group;
  };
  add("Output", output_flags());
  add("Text", text_flags());
  add("Pages and size", size_flags());
  add("Appearance", appearance_flags());
  add("Input", input_flags());
  add("Limits", limit_flags());
  add("Long jobs", long_job_flags());
  add("Reports", report_flags());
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
       "Extract the text, with a form feed after each page",
       {{"spool text report.pdf -p 1-3", "To standard output"},
        {"spool text papers/ -o texts", "A .txt for each PDF"}}},
      {Command::info,
       "info",
       "Show pages, sizes, encryption and metadata",
       {{"spool info report.pdf", "For people"}, {"spool info papers/ --json", "For programs"}}}};
  return commands;
}

std::span<const Flag> general_flags() {
  static const std::vector<Flag> flags{
      {.name = "help", .letter = 'h', .summary = "Show this help"},
      {.name = "version", .letter = 'V', .summary = "Show the versions of spool and PDFium"},
      {.name = "generate",
       .value = "KIND",
       .summary = "Print the man page, or completions for a shell",
       .choices = {"man", "bash", "zsh", "fish"}}};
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
      {"SPOOL_PASSWORD", "One more password to try."},
      {"SPOOL_WORKER", "The spool-worker program, in place of the one installed with spool."},
  }};
  return variables;
}

}  // namespace spool::cli
