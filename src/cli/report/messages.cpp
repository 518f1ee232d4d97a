#include "cli/report/messages.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/quote.hpp"
#include "cli/io/words.hpp"

namespace spool::cli {
namespace {

std::string_view remedy_for(const pdf::Error& error) {
  using enum pdf::ErrorCode;
  switch (error.code()) {
    case password_required: return "give its password with --password or --password-file";
    case wrong_password: return "give the right one with --password or --password-file";
    case page_out_of_range: return error.page() ? "change --region or --crop" : "change --pages";
    case too_large:
      return error.page() ? "shrink it with --max-side or --dpi, or see --max-pixels and --format"
                          : "";
    case timeout: return "raise the limit with --timeout";
    case out_of_memory:
      // The library adds no remedy if the limit is the system's, which the cause then names.
      return std::string_view(error.what()).ends_with(error.cause())
                 ? ""
                 : "raise the limit with --max-memory";
    case name_clash: return "keep the names apart with -o FOLDER, --root or --name";
    default: return {};
  }
}

std::string explained(pdf::Warning warning) {
  return fmt::format("{}: {}{}", to_string(warning), meaning_of(warning),
                     warning == pdf::Warning::missing_font ? "; add one with --font-dir" : "");
}

std::string subject_of_error(const pdf::Error& error) {
  return subject_of(error.file(), error.page());
}

/// A line for each run of pages of one size.
std::string describe_sizes(const pdf::Document& document) {
  std::string text;
  for (int first = 0, end = 0; first < document.page_count(); first = end) {
    const pdf::PageSize size = document.page_size(first);
    while (end < document.page_count() && document.page_size(end) == size) ++end;
    const std::string pages = end - first == 1 ? fmt::format("Page {}:", end)
                                               : fmt::format("Pages {}-{}:", first + 1, end);
    text += fmt::format("{:<13} {:g} x {:g} pt\n", pages, size.width, size.height);
  }
  return text;
}

}  // namespace

std::string_view without_program_name(std::string_view message) {
  constexpr std::string_view prefix = "spool: ";
  return message.starts_with(prefix) ? message.substr(prefix.size()) : message;
}

std::string subject_of(std::string_view file, std::optional<int> page) {
  constexpr std::size_t longest_name = 1024;  // More than any real path, which should show whole.
  const std::string name = file == "-" ? "standard input" : base::shortened(file, longest_name);
  return page ? fmt::format("{}: page {}", name, *page + 1) : name;
}

std::string message_for(const pdf::Error& error) {
  if (error.code() == pdf::ErrorCode::worker_unavailable) {
    return std::string(without_program_name(error.cause()));
  }
  const std::string_view remedy = remedy_for(error);
  return fmt::format("{}: {}{}{}", subject_of_error(error), error.cause(),
                     remedy.empty() ? "" : "; ", remedy);
}

std::string describe(const pdf::DocumentReport& report) {
  const pdf::Document& document = report.document;
  std::string text;
  const auto add = [&](const std::string& label, std::string_view value) {
    if (!value.empty()) text += fmt::format("{:<13} {}\n", label + ':', printable(value));
  };
  add("File", report.file.string());
  add("Pages", std::to_string(document.page_count()));
  text += describe_sizes(document);
  add("PDF version", document.pdf_version());
  add("Encrypted", document.encrypted() ? "yes" : "no");
  for (const auto& [key, value] : document.metadata()) add(key, value);
  for (const pdf::Warning warning : document.warnings()) {
    add("Warning", explained(warning));
  }
  return text;
}

void MessageLog::failure(const pdf::Error& error) {
  constexpr std::size_t most_listed = 20;
  console_.say(message_for(error));
  if (first_failures_.size() == most_listed) return;
  const std::string code(to_string(error.code()));
  const bool fault_of_a_file = error.code() != pdf::ErrorCode::worker_unavailable;
  first_failures_.push_back(fault_of_a_file ? subject_of_error(error) + ": " + code : code);
}

void MessageLog::warnings(const pdf::PageReport& report) {
  constexpr std::size_t most_remembered = 256;  // More than the files whose pages can interleave.
  if (report.chars && !report.facts && !std::exchange(told_of_old_text_, true)) {
    console_.say(
        "warning: --resume keeps text that spool 0.1.0 wrote, which is not in reading order and "
        "has no page facts; run without --resume to make it again");
  }
  for (const pdf::Warning warning : report.warnings) {
    std::pair told(report.file.string(), warning);
    if (std::find(recent_warnings_.begin(), recent_warnings_.end(), told) !=
        recent_warnings_.end()) {
      continue;
    }
    console_.say(fmt::format("{}: warning: {}", told.first, explained(warning)));
    recent_warnings_.push_front(std::move(told));
    if (recent_warnings_.size() > most_remembered) recent_warnings_.pop_back();
  }
}

void MessageLog::sum_up(const pdf::BatchSummary& summary, std::string_view noun) {
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - started_;
  std::string line = summary.interrupted  ? "interrupted: "
                     : summary.stopped_by ? "stopped early: "
                                          : "";
  line += fmt::format("{} done in {}", counted(summary.ok, noun), duration_text(time));
  if (time.count() >= 1 && summary.ok > 0) {
    line += fmt::format(" ({:.1f} a second)", summary.ok / time.count());
  }
  if (summary.skipped > 0) line += fmt::format(", {} skipped", summary.skipped);
  if (summary.cancelled > 0) line += fmt::format(", {} cancelled", summary.cancelled);
  if (summary.failed > 0) line += fmt::format(", {} failed:", summary.failed);
  console_.say(line);
  for (const std::string& failure : first_failures_) console_.list(failure);
  if (const int more = summary.failed - static_cast<int>(first_failures_.size()); more > 0) {
    console_.list(fmt::format("and {} more, as told above", more));
  }
}

}  // namespace spool::cli
