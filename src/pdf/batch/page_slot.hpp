#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/job.hpp"

namespace spool::pdf::batch {

/// A report to come: a page that is being made, or one that waits for its turn.
struct PageSlot {
  std::shared_ptr<Job> job;
  /// Complete once there is no task.
  PageReport report;
  std::optional<Task<EncodedImage>> image_task{};
  std::optional<Task<PageText>> text_task{};

  bool running() const { return image_task || text_task; }
  std::size_t bytes_held() const { return report.image.bytes().size() + report.text.size(); }

  /// If the task has ended, moves its outcome into the report.
  void collect(bool with_text);
  /// Gives up the page, unless it has failed or been skipped already.
  void cancel();
};

}  // namespace spool::pdf::batch
