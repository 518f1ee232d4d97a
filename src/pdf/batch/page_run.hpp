#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/inputs/page_ranges.hpp"
#include "pdf/batch/opener.hpp"
#include "pdf/batch/output/destination.hpp"
#include "pdf/batch/pending_page.hpp"
#include "pdf/batch/resume/resume.hpp"
#include "pdf/batch/run.hpp"
#include "pdf/batch/waker.hpp"
#include "protocol/tiff_joiner.hpp"

namespace spool::pdf::batch {

/// Bounds what may pile up behind a slow page or a slow disk.
struct Backlog {
  explicit Backlog(int workers)
      : pages(std::max<std::size_t>(256, 8 * static_cast<std::size_t>(workers))),
        bytes(pages * (std::size_t{256} << 10)) {}

  std::size_t pages;
  std::size_t bytes;
};

/// The work of a batch: it writes and reports the pages that have finished, and starts more. One
/// thread at a time uses this class and its members, so none of them has a lock. A writer uses only
/// the page that it is given, and the destination's write().
class PageRun final : public Run {
 public:
  /// What it is given must outlive it. It touches no file yet. Throws OptionError.
  PageRun(Renderer& renderer, const OutputContext& context, InputQueue<Input>& added,
          const Event& wake);
  ~PageRun() override;

  Outcome advance() override;

 private:
  void open_destination();
  void prepare(BatchItem& item) const;
  bool done() const;
  bool goes_on();
  /// More pages start before the finished ones are written, so that workers need not wait for that.
  bool collect_and_start();
  void collect();
  bool has_room() const;
  /// True if it got any further. It stops after a while even with room left, as inputs that fail
  /// and pages that are skipped take up none.
  bool start_pages();
  void admit(std::shared_ptr<BatchItem> item);
  void choose_pages(BatchItem& item);
  void start_next_page();
  void submit(PendingPage& pending);
  bool deliver();
  /// False while a writer has the page.
  bool write_own_file(PendingPage& pending);
  void note_write_error(PendingPage& page);
  void put(PendingPage page);
  BatchProgress progress();
  void name_oldest(BatchProgress& progress) const;
  /// The files that are being written are finished, and the others are not begun.
  void stop_writers();
  void abandon();

  Renderer& renderer_;
  const BatchOptions& options_;
  const InputQueue<Input>& added_;
  const PageRanges ranges_;
  /// Pages submitted at a time: for each worker, one to run, one sent ahead, and two to choose
  /// from.
  const std::size_t window_;
  const Backlog most_held_;
  Reporter& reporter_;
  const OutputContext context_;
  const std::unique_ptr<Destination> destination_;
  std::optional<Resume> resume_;  // Set if the destination has a folder.
  const bool in_order_;
  /// Inputs whose pages are started side by side. With one for each worker, a worker can keep to a
  /// document, and its fonts and images are not decoded again in the others.
  const std::size_t most_active_;
  Waker waker_;
  Opener opener_;

  std::vector<std::shared_ptr<BatchItem>> active_;  // Those with pages yet to start.
  std::list<PendingPage> pending_;                  // In the order in which they were started.
  /// Where deliver() goes on. It pauses at each report, so nothing is written ahead of the caller.
  std::optional<std::list<PendingPage>::iterator> undelivered_;
  std::size_t running_ = 0;     // Pending pages that have a task.
  std::size_t bytes_held_ = 0;  // By the other pending pages.

  std::int64_t inputs_admitted_ = 0;
  std::int64_t pages_admitted_ = 0;
  int pages_done_ = 0;
  bool begun_ = false;
  std::vector<Page> to_free_;  // On a writer.
  const std::unique_ptr<Executor> writers_;
};

}  // namespace spool::pdf::batch
