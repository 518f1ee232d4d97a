#include "cli/arguments/settings.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/quote.hpp"
#include "base/text.hpp"
#include "cli/arguments/values_file.hpp"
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
  refuse_if(pdfs + passwords + (batch.files_from == "-" || settings.values_file == "-" ? 1 : 0) > 1,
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
  if (settings.command == Command::extract) {
    pdf::BatchOptions& batch = settings.batch;
    batch.output = settings.output.value_or(".");
    refuse_if(batch.output == "-" || (os::is_present(batch.output) && !os::is_folder(batch.output)),
              "-o: extracting needs a folder");
    if (batch.extract.empty()) batch.extract = {pdf::Embedded::attachments, pdf::Embedded::images};
    return refuse_output_prefix(settings);
  }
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
  refuse_if(settings.request.text, "--text needs a file or a folder as the output");
  refuse_if(!text && settings.request.text_format != pdf::TextFormat::plain,
            "--text-format needs a file or a folder as the output");
  refuse_if(settings.request.only != pdf::Only::all,
            "--only needs a file or a folder as the output");
  if (text || output != "-") return;
  refuse_if(settings.json, "--json and -o - both need standard output; use --json-file FILE");
  refuse_if(os::is_terminal(os::standard_output),
            "-o -: standard output is a terminal; redirect it, or name a file");
}

void resolve_passwords(Settings& settings) {
  for (const std::string& file : settings.password_files) settings.set("password_file", file);
  // The renderer keeps this variable from its workers, which are our only children.
  if (auto password = os::environment_variable("SPOOL_PASSWORD"))
    settings.set("password", *password);
}

/// Wrong options are refused now, before the files for JSON and the trace are emptied.
void check_request(Settings& settings) {
  pdf::BatchOptions batch = settings.batch;
  if (settings.stream) {
    batch.stream = [](auto /*bytes*/) {};
    batch.name = *settings.stream;  // A named pipe may give the format too.
  }
  settings.request = pdf::detail::settle(settings.request, batch);
  refuse_if(settings.wants_plain_text && settings.request.text_format != pdf::TextFormat::plain,
            "plain text does not match a name that ends in .md");
}

void resolve_fill(Settings& settings) {
  const std::vector<fs::path>& inputs = settings.batch.inputs;
  refuse_if(inputs.size() != 1 || os::is_folder(inputs[0]),
            "fill takes one PDF file; its values follow --values, and the new file follows -o");
  refuse_if(settings.values_file.empty() && !settings.filled.options.flatten,
            "fill needs --values FILE, a JSON object of names and values");
  refuse_if(!settings.output, "fill needs -o OUT.pdf, or -o - for standard output");
  const std::string output = settings.output.value_or("");
  if (is_standard_output(output)) {
    settings.stream = "-";
    refuse_if(os::is_terminal(os::standard_output),
              "-o -: standard output is a terminal; redirect it, or name a file");
  } else if (os::is_pipe_or_device(output)) {
    settings.stream = output;
  } else {
    const std::string start = "-o: " + base::in_quotes(output);
    refuse_if(os::is_folder(output) || !fs::path(output).has_filename(),
              start + " is a folder; name the new file");
    refuse_if(os::is_same_file(output, inputs[0]) || os::is_same_file(output, settings.values_file),
              start + " is also an input; name a new file");
  }
  if (!settings.values_file.empty())
    settings.filled.values = read_values_file(settings.values_file);
  resolve_passwords(settings);
}

}  // namespace

void resolve(Settings& settings) {
  expand_wildcards(settings.batch.inputs);
  resolve_inputs(settings);
  if (settings.command == Command::fill) return resolve_fill(settings);
  resolve_json(settings);
  check_trace(settings);
  const bool has_json = settings.json || settings.json_file;
  refuse_if(!settings.request.parts.empty() && !has_json,
            "--parts or --words needs --json or --json-file");
  refuse_if(!settings.request.find.empty() && !has_json, "--find needs --json or --json-file");
  settings.batch.navigation = has_json && settings.command == Command::info;
  resolve_output(settings);
  if (settings.command == Command::render) refuse_output_prefix(settings);
  if (settings.command == Command::text) {
    settings.request.image = false;
    settings.request.text = true;
  }
  check_request(settings);
  resolve_passwords(settings);
}

}  // namespace spool::cli
