#include "pdf/batch/output/reporter.hpp"

#include <utility>

#include "base/assert.hpp"
#include "base/quote.hpp"
#include "os/file.hpp"

namespace spool::pdf::batch {
namespace {

bool fails_every_write(std::error_code error) {
  using enum std::errc;
  return error == no_space_on_device || error == file_too_large || error == read_only_file_system ||
         error == io_error || os::is_over_quota(error);
}

void reset_report(PageReport& report, PageStatus status) {
  report = {.file = std::move(report.file),
            .page = report.page,
            .page_count = report.page_count,
            .status = status};
}

}  // namespace

void Reporter::report(PageReport report) {
  SPOOL_ASSERT(report.error.has_value() == (report.status == PageStatus::failed));
  if (report.error && report.error->code() == ErrorCode::worker_unavailable) stop(*report.error);
  reports_.push_back(std::move(report));
}

PageReport Reporter::take_report() {
  PageReport report = std::move(reports_.front());
  reports_.pop_front();
  return report;
}

void Reporter::mark_unwritten(PageReport& report, const std::string& path, std::error_code why) {
  mark_failed(report, ErrorCode::io,
              "cannot write " + base::in_quotes(path) + ": " + why.message());
  if (fails_every_write(why)) stop(*report.error);
}

void Reporter::stop(const Error& error) {
  if (!stopped_by_) stopped_by_ = error;
}

void mark_failed(PageReport& report, ErrorCode code, std::string cause) {
  mark_failed(report, Error(code, std::move(cause), report.file.string(), report.page));
}

void mark_failed(PageReport& report, const Error& error) {
  reset_report(report, PageStatus::failed);
  report.error = error;
  report.elapsed = error.elapsed();
}

void mark_cancelled(PageReport& report) { reset_report(report, PageStatus::cancelled); }

}  // namespace spool::pdf::batch
