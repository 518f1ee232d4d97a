#include "cli/arguments/settings.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "base/quote.hpp"
#include "base/text.hpp"
#include "cli/io/words.hpp"
#include "os/file.hpp"
#include "os/self.hpp"
#include "os/terminal.hpp"

namespace spool::cli {
namespace {

namespace fs = std::filesystem;

void refuse_if(bool condition, const std::string& message) {
  if (condition) throw UsageError(message);
}

void expand_wildcards(std::vector<fs::path>& inputs) {
  for (const fs::path& given : std::exchange(inputs, {})) {
    for (const std::string& path : os::expand_wildcards(given.string())) inputs.emplace_back(path);
  }
}

void resolve_inputs(const Settings& settings) {
  const pdf::BatchOptions& batch = settings.batch;
  refuse_if(batch.inputs.empty() && batch.files_from.empty(),
            "no input; name a PDF file, a folder, or - for standard input");
  refuse_if(batch.null_separated && batch.files_from.empty(), "-0 needs --files-from");
  const auto pdfs = std::count(batch.inputs.begin(), batch.inputs.end(), "-");
  const auto passwords =
      std::count(settings.password_files.begin(), settings.password_files.end(), "-");
  refuse_if(pdfs + passwords + (batch.files_from == "-" ? 1 : 0) > 1,
            "'-' is given twice, but standard input can be read only once");
  refuse_if(pdfs > 0 && os::is_terminal(os::standard_input),
            "standard input is a terminal; pipe a PDF into it, or name a file");
}

/// pdftoppm takes its output as a second name. Here that would be a missing input, found only after
/// the pages of the first had been written to the current folder.
void refuse_output_prefix(const Settings& settings) {
  const std::vector<fs::path>& inputs = settings.batch.inputs;
  if (settings.output || inputs.size() != 2 || inputs[1] == "-" || inputs[1].has_extension())
    return;
  refuse_if(!os::is_present(inputs[1]), "there is no input " + base::in_quotes(inputs[1].string()) +
                                            "; to name the output, put -o before it");
}

/// Redirected to a file, the last two would pass for that file's name.
bool is_standard_output(const std::optional<std::string>& name) {
  return name == "-" || name == "/dev/stdout" || name == "/dev/fd/1";
}

/// The file is emptied before the run, so it must be none that the run needs.
void check_log_file(const Settings& settings, const std::string& flag, const fs::path& file) {
  const std::string start = flag + ": " + base::in_quotes(file.string());
  refuse_if(base::lower_case(file.extension().string()) == ".pdf",
            start + " is named like a PDF, and would be overwritten");
  std::vector<fs::path> others = settings.batch.inputs;
  others.insert(others.end(), settings.password_files.begin(), settings.password_files.end());
  others.push_back(settings.batch.files_from);
  others.emplace_back(settings.output.value_or(""));
  for (const fs::path& other : others) {
    refuse_if(!os::is_pipe_or_device(file) && (other == file || os::is_same_file(other, file)),
              start + " is also an input or the output");
  }
}

void resolve_json(Settings& settings) {
  if (!settings.json_file) return;
  settings.json = is_standard_output(settings.json_file);
  if (settings.json) return settings.json_file.reset();
  check_log_file(settings, "--json-file", *settings.json_file);
}

void check_trace(const Settings& settings) {
  if (!settings.trace) return;
  refuse_if(is_standard_output(settings.trace) || os::is_pipe_or_device(*settings.trace) ||
                settings.trace == settings.json_file,
            "--trace needs a regular file of its own");
  check_log_file(settings, "--trace", *settings.trace);
}

void resolve_output(Settings& settings) {
  if (settings.command == Command::info) return;
  if (is_standard_output(settings.output)) settings.output = "-";
  const bool text = settings.command == Command::text;
  const bool wants_folder = !text || !settings.batch.name.empty();
  const std::string output = settings.output.value_or(wants_folder ? "." : "-");
  if (output != "-" && !os::is_pipe_or_device(output)) {
    settings.batch.output = output;
    return;
  }
  // The lines of JSON then carry the text themselves.
  if (text && settings.json && output == "-") return;
  settings.stream = output;
  refuse_if(settings.batch.encode.text, "--text needs a file or a folder as the output");
  refuse_if(settings.batch.encode.only_needs_ocr, "--only needs a file or a folder as the output");
  if (text || output != "-") return;
  refuse_if(settings.json, "--json and -o - both need standard output; use --json-file FILE");
  refuse_if(os::is_terminal(os::standard_output),
            "-o -: standard output is a terminal; redirect it, or name a file");
}

/// Without this, "-o page.gif" would make a folder, and "--name {page}.gif" would give PNGs a false
/// name.
void refuse_foreign_format(const std::string& flag, const fs::path& name) {
  constexpr std::array foreign{".avif", ".bmp", ".eps", ".gif", ".heic", ".ico", ".jp2",
                               ".jxl",  ".pam", ".pdf", ".ps",  ".svg",  ".tga"};
  const std::string extension = base::lower_case(name.extension().string());
  refuse_if(std::find(foreign.begin(), foreign.end(), extension) != foreign.end(),
            flag + ": cannot write " + extension + " files; use .png, .jpg, .webp, .tiff or .ppm");
}

/// The format comes from --format, or else from an extension in --output or --name.
void resolve_format(Settings& settings) {
  pdf::BatchOptions& batch = settings.batch;
  fs::path named = batch.name;
  refuse_foreign_format("--name", named);
  if (settings.output && !os::is_folder(*settings.output)) {
    refuse_foreign_format("--output", *settings.output);
    if (pdf::format_of(*settings.output)) named = *settings.output;
  }
  const fs::path deciding = settings.format ? fs::path("page." + *settings.format) : named;
  batch.encode.format = pdf::format_of(deciding).value_or(pdf::Format::png);
  refuse_if(pdf::format_of(named).value_or(batch.encode.format) != batch.encode.format,
            "--format " + settings.format.value_or("") + " does not match " +
                base::in_quotes(named.string()));

  pdf::detail::apply_extension(deciding, batch.render);
  pdf::detail::apply_extension(named, batch.render);
}

void resolve_appearance(Settings& settings) {
  pdf::RenderOptions& render = settings.batch.render;
  const pdf::Format format = settings.batch.encode.format;
  refuse_if(settings.has_dpi && (render.width > 0 || render.height > 0),
            "--dpi and --width or --height both set the size; to cap a resolution, use --max-side");
  refuse_if(render.transparent && (format == pdf::Format::jpeg || format == pdf::Format::ppm),
            "--transparent needs a format with an alpha channel: png, webp or tiff");
  refuse_if(render.transparent && render.mono, "--mono has no room for --transparent");
  refuse_if(settings.batch.encode.rgb && (render.gray || render.mono || render.transparent),
            "--rgb cannot go with --gray, --mono, --transparent, pgm or pbm");
  refuse_if(render.region != pdf::Region{} && render.crop != pdf::Crop{},
            "--region and --crop both choose the part of the page; give one of them");
  if (render.mono) render.gray = false;
}

void resolve_passwords(Settings& settings) {
  std::vector<std::string>& passwords = settings.batch.passwords;
  for (const std::string& file : settings.password_files) {
    try {
      const std::vector<std::string> listed = pdf::read_passwords(file);
      passwords.insert(passwords.end(), listed.begin(), listed.end());
    } catch (const std::runtime_error& error) {
      throw UsageError(std::string("--password-file: ") + error.what());
    }
  }
  // The renderer keeps this variable from its workers, which are our only children.
  if (auto password = os::environment_variable("SPOOL_PASSWORD")) passwords.push_back(*password);
  std::erase(passwords, "");
}

}  // namespace

void resolve(Settings& settings) {
  expand_wildcards(settings.batch.inputs);
  resolve_inputs(settings);
  resolve_json(settings);
  check_trace(settings);
  const bool has_json = settings.json || settings.json_file;
  refuse_if(settings.batch.encode.words && !has_json, "--words needs --json or --json-file");
  settings.batch.navigation = has_json && settings.command == Command::info;
  resolve_output(settings);
  if (settings.command == Command::render) {
    refuse_output_prefix(settings);
    resolve_format(settings);
    resolve_appearance(settings);
  }
  resolve_passwords(settings);
}

}  // namespace spool::cli
