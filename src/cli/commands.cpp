#include "cli/commands.hpp"

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>

#include <spool/pdf.hpp>

#include "cli/fill.hpp"
#include "cli/interrupts.hpp"
#include "cli/io/output.hpp"
#include "cli/io/words.hpp"
#include "cli/report/messages.hpp"
#include "cli/report/progress.hpp"
#include "os/file.hpp"

namespace spool::cli {
namespace {

/// The file may lie in the output folder, which the batch has not made yet.
std::string with_its_folder(const std::string& file) {
  try {
    os::make_folders(std::filesystem::path(file).parent_path().string());
  } catch (const std::system_error&) {
    // Opening the file says what is wrong, if anything is.
  }
  return file;
}

/// Where the command writes, apart from the files of a batch.
struct Outputs {
  /// Throws OutputError, or for the trace std::system_error.
  explicit Outputs(const Settings& settings) {
    if (settings.trace) trace.emplace(with_its_folder(*settings.trace));
    if (settings.json_file) {
      json.emplace(with_its_folder(*settings.json_file));
    } else if (settings.json) {
      json.emplace();
    }
    if (settings.stream) stream.emplace(*settings.stream);
  }

  std::optional<Trace> trace;
  std::optional<Output> json;
  std::optional<Output> stream;
};

/// Carries out one command, once the renderer is there.
class CommandRun {
 public:
  CommandRun(Settings& settings, Console& console, const Outputs& outputs)
      : settings_(settings),
        console_(console),
        stream_(outputs.stream),
        json_(outputs.json),
        messages_(console),
        progress_(console, settings.progress ? ProgressDisplay::Style::lines
                                             : ProgressDisplay::Style::bar) {}

  pdf::BatchSummary run(pdf::Renderer& renderer) {
    if (settings_.command == Command::fill)
      return fill_input(renderer, settings_, stream_, console_);
    const bool info = settings_.command == Command::info;
    pdf::BatchSummary summary = info ? describe_inputs(renderer) : make_pages(renderer);
    console_.show_status({});
    // Where the answer is on the screen, a summary is only worth its line if something is missing.
    const bool answered =
        info || (settings_.command == Command::text && settings_.batch.output.empty());
    if (!settings_.quiet && (!answered || summary.failed > 0 || summary.interrupted)) {
      messages_.sum_up(summary, info || settings_.command == Command::extract ? "file" : "page");
    }
    return summary;
  }

 private:
  pdf::BatchSummary make_pages(pdf::Renderer& renderer) {
    pdf::BatchOptions& batch = settings_.batch;
    if (stream_) batch.stream = [this](std::span<const std::byte> bytes) { write_pages(bytes); };
    const bool screen_in_use =
        (json_ && json_->is_terminal()) || (stream_ && stream_->is_terminal());
    if (settings_.progress || (!settings_.quiet && !screen_in_use && Console::can_show_status())) {
      batch.on_progress = [this](const pdf::BatchProgress& now) { progress_.update(now); };
    }
    pdf::Batch pages(renderer, settings_.request, batch);
    while (const std::optional<pdf::PageReport> report = pages.next()) report_page(*report);
    return pages.summary();
  }

  void write_pages(std::span<const std::byte> bytes) const {
    if (!stream_->is_terminal()) return stream_->write(bytes);
    stream_->write(
        printable({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, "\n\t\f"));
  }

  void report_page(const pdf::PageReport& report) {
    progress_.count(report);
    if (report.error) messages_.failure(*report.error);
    messages_.warnings(report);
    write_json(report);
  }

  void write_json(const auto& report) const {
    if (!json_) return;
    const bool text_only_here =
        settings_.command == Command::text && settings_.batch.output.empty() && !stream_;
    const pdf::JsonStyle style{text_only_here, json_->is_terminal(), message_for};
    json_->write(pdf::to_json(report, style) + '\n');
  }

  pdf::BatchSummary describe_inputs(pdf::Renderer& renderer) {
    const Output standard_output;
    const char* gap = "";
    return pdf::open_batch(renderer, settings_.batch, [&](const pdf::DocumentReport& report) {
      if (report.error) messages_.failure(*report.error);
      write_json(report);
      if (report.document && !settings_.json) {
        standard_output.write(std::exchange(gap, "\n") + describe(report));
      }
    });
  }

  Settings& settings_;
  Console& console_;
  const std::optional<Output>& stream_;
  const std::optional<Output>& json_;
  MessageLog messages_;
  ProgressDisplay progress_;
};

}  // namespace

int run_command(Settings settings, Console& console) {
  // Opening a named pipe waits for its reader, so do it while Ctrl-C still ends the process.
  const Outputs outputs(settings);

  Executor executor({.workers = 1});  // It only runs replies; the work is in other processes.
  const Interrupts interrupts(executor);
  settings.batch.token = interrupts.token();
  settings.renderer.on_notice = [&console](const std::string& notice) { console.say(notice); };
  pdf::Renderer renderer(executor, settings.renderer);
  try {
    const pdf::BatchSummary summary = CommandRun(settings, console, outputs).run(renderer);
    if (summary.interrupted) return interrupts.exit_status();
    return summary.failed > 0 ? exit_status::failed : exit_status::done;
  } catch (const OutputError&) {
    // Ctrl-C ends the reader of a pipe too.
    if (interrupts.exit_status() != 0) return interrupts.exit_status();
    throw;
  }
}

int print_version(Console& console) {
  const Output output;
  output.write("spool " SPOOL_COMMAND_VERSION "\n");
  Executor executor({.workers = 1});
  std::string gap;  // The renderer's thread writes it, and ends with the renderer.
  const auto note_gap = [&gap](const std::string& notice) { gap = notice; };
  try {
    const pdf::WorkerInfo worker =
        pdf::Renderer(executor, {.workers = 1, .on_notice = note_gap}).worker_info().get();
    output.write("PDFium " + printable(worker.pdfium_version) + "\nWorker " +
                 printable(worker.path.string()) +
                 (worker.sandboxed ? ", sandboxed\n"
                                   : ", not fully sandboxed here: " + printable(gap) + "\n"));
    return exit_status::done;
  } catch (const pdf::Error& error) {
    console.say(message_for(error));
    return exit_status::failed;
  }
}

}  // namespace spool::cli
