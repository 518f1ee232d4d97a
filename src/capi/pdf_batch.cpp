// Batches, and their reports.

#include <spool/pdf/batch.hpp>
#include <spool/pdf/json.hpp>

#include "capi/pdf_handles.hpp"

struct spool_pdf_batch {
  spool_pdf_renderer renderer;  // Outlives the batch.
  spool::pdf::Batch batch;
};

struct spool_pdf_report {
  spool::pdf::PageReport report;
  std::string file = report.file.string();
  std::string output_file = report.output.string();
  spool::capi::KeptTexts json{};
};

using namespace spool;
using namespace spool::capi;

namespace {

using NextReport = std::optional<pdf::PageReport>;

pdf::Batch& batch_in(spool_pdf_batch* handle) { return need(handle, "batch").batch; }

/// A renderer outlives its executor, but cannot start a batch or a batch's task without it.
std::shared_ptr<Executor> executor_of(const spool_pdf_renderer& renderer) {
  if (auto executor = renderer.executor.lock()) return executor;
  throw Failure(SPOOL_CLOSED, "the renderer's executor has been freed");
}

spool_pdf_report* handle_of(NextReport report) {
  return report ? new spool_pdf_report{std::move(*report)} : nullptr;
}

spool_status status_of(const std::optional<pdf::Error>& error) {
  return error ? spool_status{SPOOL_PDF_NOT_FOUND + static_cast<int>(error->code())} : SPOOL_OK;
}

}  // namespace

spool_status spool_pdf_batch_new(spool_pdf_renderer* renderer, const spool_pdf_options* options,
                                 spool_pdf_batch** batch) {
  return guard([&] {
    auto& made = output(batch, "batch");
    const spool_pdf_renderer& on = need(renderer, "renderer");
    const auto kept = executor_of(on);
    const pdf::Options& how = options_for_batch(options, on);
    made = new spool_pdf_batch{on, pdf::Batch(*on.renderer, how.request, how.batch)};
  });
}

void spool_pdf_batch_free(spool_pdf_batch* batch) { free_handle(batch); }

spool_status spool_pdf_batch_add(spool_pdf_batch* batch, const char* path, const char* name) {
  return guard([&] { batch_in(batch).add(pdf::Source(&need(path, "path")), or_empty(name)); });
}

spool_status spool_pdf_batch_add_bytes(spool_pdf_batch* batch, const void* bytes, size_t count,
                                       const char* name) {
  return guard([&] {
    const auto all = items(static_cast<const std::byte*>(bytes), count, "bytes");
    batch_in(batch).add(pdf::Source::bytes(all), or_empty(name));
  });
}

spool_status spool_pdf_batch_close(spool_pdf_batch* batch) {
  return guard([&] { batch_in(batch).close(); });
}

spool_status spool_pdf_batch_next(spool_pdf_batch* batch, spool_duration timeout,
                                  spool_pdf_report** report) {
  return guard([&] {
    auto& made = output(report, "report");
    made = handle_of(batch_in(batch).next(after(timeout)));
    return in_time(made != nullptr || batch->batch.ended());
  });
}

spool_status spool_pdf_batch_next_task(spool_pdf_batch* batch,
                                       const spool_task_options* task_options, spool_task** task) {
  return guard([&] {
    Submission submission(task_options, task);
    const auto kept = executor_of(need(batch, "batch").renderer);
    submission.submit<NextReport>([&](bool wait_for_room, auto... rest) {
      if (wait_for_room) throw Failure(SPOOL_INVALID_ARGUMENT, "a batch cannot wait for room");
      return batch->batch.next_task(std::move(rest)...);
    });
  });
}

spool_status spool_pdf_task_report(spool_task* task, spool_pdf_report** report) {
  return guard([&] {
    auto& made = output(report, "report");
    made = handle_of(result_of<NextReport>(task, "the task is not for a report of a batch"));
  });
}

spool_status spool_pdf_batch_cancel(spool_pdf_batch* batch) {
  return guard([&] { batch_in(batch).cancel(); });
}

spool_status spool_pdf_batch_summary(spool_pdf_batch* batch, spool_pdf_summary* summary) {
  return guard([&] {
    fill(summary, "spool_pdf_summary", [&] {
      const bool ended = batch_in(batch).ended();  // First, so that the rest is final if it is set.
      const pdf::BatchSummary sum = batch_in(batch).summary();
      return spool_pdf_summary{.size = 0,
                               .ok = sum.ok,
                               .skipped = sum.skipped,
                               .failed = sum.failed,
                               .cancelled = sum.cancelled,
                               .ended = ended,
                               .interrupted = sum.interrupted,
                               .stopped_by = status_of(sum.stopped_by),
                               .flags = 0};
    });
  });
}

void spool_pdf_report_free(spool_pdf_report* report) { free_handle(report); }

spool_pdf_page_status spool_pdf_report_status(const spool_pdf_report* report) {
  static_assert(SPOOL_PDF_PAGE_CANCELLED == static_cast<int>(pdf::PageStatus::cancelled));
  return report != nullptr ? static_cast<spool_pdf_page_status>(report->report.status)
                           : SPOOL_PDF_PAGE_FAILED;
}

const char* spool_pdf_report_file(const spool_pdf_report* report) {
  return report != nullptr ? report->file.c_str() : "";
}

int spool_pdf_report_page(const spool_pdf_report* report) {
  return report != nullptr ? report->report.page.value_or(-1) : -1;
}

int spool_pdf_report_page_count(const spool_pdf_report* report) {
  return report != nullptr ? report->report.page_count.value_or(0) : 0;
}

const char* spool_pdf_report_output_file(const spool_pdf_report* report) {
  return report != nullptr ? report->output_file.c_str() : "";
}

spool_status spool_pdf_report_error(const spool_pdf_report* report, const char** message) {
  if (message != nullptr) *message = "";
  return guard([&] {
    const std::optional<pdf::Error>& error = need(report, "report").report.error;
    if (error && message != nullptr) *message = error->what();
    return error ? Outcome{status_of(error), error->what()} : Outcome{};
  });
}

spool_status spool_pdf_report_output(const spool_pdf_report* report, spool_pdf_output** output) {
  return guard([&] {
    auto& made = capi::output(output, "output");
    const pdf::PageReport& of = need(report, "report").report;
    if (of.error) return Outcome{status_of(of.error), of.error->what()};
    if (of.status == pdf::PageStatus::cancelled) {
      return Outcome{SPOOL_CANCELLED, "the page was cancelled"};
    }
    if (of.result) made = new spool_pdf_output{of.result};
    return unless(made != nullptr, SPOOL_INVALID_ARGUMENT, "the page was skipped");
  });
}

spool_status spool_pdf_report_json(const spool_pdf_report* report, const char** json) {
  return guard([&] {
    auto& made = output(json, "json");
    made = need(report, "report").json.get("", [&] { return pdf::to_json(report->report); });
  });
}
