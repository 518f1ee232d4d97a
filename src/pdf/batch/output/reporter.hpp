#pragma once

#include <deque>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include <spool/pdf/batch.hpp>

namespace spool::pdf::batch {

/// Holds the reports of a batch until the caller takes them, and knows when it is useless to go on.
class Reporter {
 public:
  void report(PageReport report);
  bool has_report() const { return !reports_.empty(); }
  PageReport take_report();

  /// Makes `report` that of a failed write to `path`. A failure that every later write would share,
  /// such as a full disk, stops the batch.
  void mark_unwritten(PageReport& report, const std::string& path, std::error_code why);

  /// Counts a page that is reported `ok` while its file is unfinished, and so may yet be lost.
  void add_uncommitted() { ++uncommitted_; }
  int take_uncommitted() { return std::exchange(uncommitted_, 0); }

  void stop(const Error& error);
  void interrupt() { interrupted_ = true; }
  bool stopped() const { return interrupted_ || stopped_by_; }
  bool interrupted() const { return interrupted_; }
  const std::optional<Error>& stopped_by() const { return stopped_by_; }

 private:
  std::deque<PageReport> reports_;
  int uncommitted_ = 0;
  bool interrupted_ = false;
  std::optional<Error> stopped_by_;
};

/// Makes `report` that of a failure, and drops what it said of the page.
void mark_failed(PageReport& report, ErrorCode code, std::string cause);
void mark_failed(PageReport& report, const Error& error);
void mark_cancelled(PageReport& report);

}  // namespace spool::pdf::batch
