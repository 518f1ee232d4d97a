#pragma once

#include <optional>
#include <string>
#include <system_error>

#include <spool/pdf/batch.hpp>

namespace spool::pdf::batch {

/// Counts the reports of a batch and passes them on, and knows when it is useless to go on.
class Reporter {
 public:
  explicit Reporter(const PageCallback& on_page) : on_page_(on_page) {}

  void report(const PageReport& report);

  /// Makes `report` that of a failed write to `path`. A failure that every later write would share,
  /// such as a full disk, stops the batch.
  void mark_unwritten(PageReport& report, const std::string& path, std::error_code why);

  void stop(const Error& error);
  void interrupt() { summary_.interrupted = true; }
  bool stopped() const { return summary_.interrupted || summary_.stopped_by; }

  const BatchSummary& summary() const { return summary_; }

 private:
  const PageCallback& on_page_;
  BatchSummary summary_;
};

/// Makes `report` that of a failure, and drops what it said of the page.
void mark_failed(PageReport& report, ErrorCode code, std::string cause);
void mark_failed(PageReport& report, const Error& error);
void mark_cancelled(PageReport& report);

}  // namespace spool::pdf::batch
