#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/output/batch_item.hpp"

namespace spool::pdf::batch {

/// A page that is being made, or a finished report that waits for its turn to be written.
struct PendingPage {
  std::shared_ptr<BatchItem> item;
  /// Complete once there is no task.
  PageReport report;
  std::optional<Task<EncodedImage>> image_task{};
  std::optional<Task<PageText>> text_task{};
  std::chrono::steady_clock::time_point submitted{};

  bool running() const { return image_task || text_task; }
  std::size_t bytes_held() const {
    return report.image.bytes().size() + report.text.size() + report.words.size() * sizeof(Word);
  }

  /// If the task has ended, moves its outcome into the report.
  void collect();
  /// Gives up the page, unless it has failed or been skipped already.
  void cancel();
};

}  // namespace spool::pdf::batch
