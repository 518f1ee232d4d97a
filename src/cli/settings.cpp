#include "cli/settings.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/text.hpp"
#include "cli/words.hpp"

namespace spool::cli {
namespace {

namespace fs = std::filesystem;

void refuse_if(bool condition, const std::string& message) {
  if (condition) throw UsageError(message);
}

bool is_pipe_or_device(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(fs::status(path, ignored));
}

void settle_inputs(const Settings& settings) {
  const pdf::BatchOptions& batch = settings.batch;
  refuse_if(batch.inputs.empty() && batch.files_from.empty(),
            "no input; name a PDF file, a folder, or - for standard input");
  refuse_if(batch.null_separated && batch.files_from.empty(), "-0 needs --files-from");
  const auto pdfs = std::count(batch.inputs.begin(), batch.inputs.end(), "-");
  const auto passwords =
      std::count(settings.password_files.begin(), settings.password_files.end(), "-");
  refuse_if(pdfs + passwords + (batch.files_from == "-" ? 1 : 0) > 1,
            "'-' is given twice, but standard input can be read only once");
  refuse_if(pdfs > 0 && ::isatty(STDIN_FILENO) == 1,
            "standard input is a terminal; pipe a PDF into it, or name a file");
}

/// Or the pages would land in the current folder before the second name was found to be no PDF.
void refuse_output_prefix(const Settings& settings) {
  const std::vector<fs::path>& inputs = settings.batch.inputs;
  if (settings.output || inputs.size() != 2 || inputs[1] == "-" || inputs[1].has_extension())
    return;
  std::error_code ignored;
  refuse_if(!fs::exists(inputs[1], ignored),
            "there is no input '" + inputs[1].native() + "'; to name the output, put -o before it");
}

void settle_output(Settings& settings) {
  if (settings.command == Command::info) return;
  // Redirected to a file, these would pass for that file's name.
  if (settings.output == "/dev/stdout" || settings.output == "/dev/fd/1") settings.output = "-";
  const bool text = settings.command == Command::text;
  const bool wants_folder = !text || !settings.batch.name.empty();
  const std::string output = settings.output.value_or(wants_folder ? "." : "-");
  if (output != "-" && !is_pipe_or_device(output)) {
    settings.batch.output = output;
    return;
  }
  // The lines of JSON then carry the text themselves.
  if (text && settings.json && output == "-") return;
  settings.stream = output;
  refuse_if(settings.batch.encode.text, "--text needs a file or a folder as the output");
  if (text || output != "-") return;
  refuse_if(settings.json, "--json and -o - both need standard output; send the images elsewhere");
  refuse_if(::isatty(STDOUT_FILENO) == 1,
            "-o -: standard output is a terminal; redirect it, or name a file");
}

/// Or "-o page.gif" would make a folder, and "--name {page}.gif" would give PNGs a false name.
void refuse_foreign_format(const std::string& flag, const fs::path& name) {
  constexpr std::array foreign{".avif", ".bmp", ".eps", ".gif", ".heic", ".ico", ".jp2",
                               ".jxl",  ".pam", ".pdf", ".ps",  ".svg",  ".tga"};
  const std::string extension = base::lower_case(name.extension().native());
  refuse_if(std::find(foreign.begin(), foreign.end(), extension) != foreign.end(),
            flag + ": cannot write " + extension + " files; use .png, .jpg, .webp, .tiff or .ppm");
}

/// The format comes from --format, or else from an extension in --output or --name.
void settle_format(Settings& settings) {
  pdf::BatchOptions& batch = settings.batch;
  fs::path named = batch.name;
  refuse_foreign_format("--name", named);
  if (std::error_code ignored; settings.output && !fs::is_directory(*settings.output, ignored)) {
    refuse_foreign_format("--output", *settings.output);
    if (pdf::format_of(*settings.output)) named = *settings.output;
  }
  const fs::path deciding = settings.format ? fs::path("page." + *settings.format) : named;
  batch.encode.format = pdf::format_of(deciding).value_or(pdf::Format::png);
  refuse_if(
      pdf::format_of(named).value_or(batch.encode.format) != batch.encode.format,
      "--format " + settings.format.value_or("") + " does not match '" + named.native() + "'");

  for (const fs::path& name : {deciding, named}) {
    const std::string extension = base::lower_case(name.extension().native());
    if (extension == ".pbm") batch.render.mono = true;
    if (extension == ".pgm") batch.render.gray = true;
  }
}

void settle_appearance(Settings& settings) {
  pdf::RenderOptions& render = settings.batch.render;
  const pdf::Format format = settings.batch.encode.format;
  refuse_if(settings.has_dpi && (render.width > 0 || render.height > 0),
            "--dpi and --width or --height both set the size; to cap a resolution, use --max-side");
  refuse_if(render.transparent && (format == pdf::Format::jpeg || format == pdf::Format::ppm),
            "--transparent needs a format with an alpha channel: png, webp or tiff");
  refuse_if(render.transparent && render.mono, "--mono has no room for --transparent");
  if (render.mono) render.gray = false;
}

void settle_passwords(Settings& settings) {
  std::vector<std::string>& passwords = settings.batch.passwords;
  for (const std::string& file : settings.password_files) {
    try {
      const std::vector<std::string> listed = pdf::read_passwords(file);
      passwords.insert(passwords.end(), listed.begin(), listed.end());
    } catch (const std::runtime_error& error) {
      throw UsageError(std::string("--password-file: ") + error.what());
    }
  }
  constexpr const char* variable = "SPOOL_PASSWORD";
  if (const char* password = std::getenv(variable)) passwords.emplace_back(password);
  ::unsetenv(variable);
  std::erase(passwords, "");
}

}  // namespace

void settle(Settings& settings) {
  settle_inputs(settings);
  settle_output(settings);
  if (settings.command == Command::render) {
    refuse_output_prefix(settings);
    settle_format(settings);
    settle_appearance(settings);
  }
  settle_passwords(settings);
}

}  // namespace spool::cli
