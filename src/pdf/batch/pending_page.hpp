#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <system_error>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/output/batch_item.hpp"
#include "pdf/batch/output/destination.hpp"

namespace spool::pdf::batch {

/// A page that is being made, or a finished report that waits for its turn to be written.
struct PendingPage {
  std::shared_ptr<BatchItem> item;
  /// Complete once there is no task.
  PageReport report;
  std::optional<Task<Page>> task{};
  std::chrono::steady_clock::time_point submitted{};

  /// While it is set, a writer thread may be using the report.
  std::optional<Task<void>> write_task{};
  /// Set once there has been an attempt to write its own file.
  std::optional<std::error_code> write_error{};

  /// About how much memory the finished page takes.
  std::size_t bytes_held = 0;

  bool running() const { return task.has_value(); }

  /// If the task has ended, moves its outcome into the report.
  void collect();
  /// Writes its own file, on any thread.
  void write(const Destination& destination);
  /// Gives up the page, unless it has been written, has failed or has been skipped already.
  void cancel();
};

}  // namespace spool::pdf::batch
