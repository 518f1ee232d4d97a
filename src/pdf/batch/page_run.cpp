#include "pdf/batch/page_run.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <spool/detail/trace.hpp>

#include "base/assert.hpp"
#include "base/quote.hpp"
#include "os/file.hpp"
#include "pdf/batch/inputs/page_ranges.hpp"
#include "pdf/batch/opener.hpp"
#include "pdf/batch/output/destination.hpp"
#include "pdf/batch/pending_page.hpp"
#include "pdf/batch/resume/resume.hpp"
#include "pdf/batch/waker.hpp"

namespace spool::pdf::batch {
namespace {

/// Bounds what may pile up behind a slow page or a slow disk.
struct Backlog {
  explicit Backlog(int workers)
      : pages(std::max<std::size_t>(256, 8 * static_cast<std::size_t>(workers))),
        bytes(pages * (std::size_t{256} << 10)) {}

  std::size_t pages;
  std::size_t bytes;
};

/// Writing a page takes about a thirtieth of the time of drawing one. So the batch's own thread can
/// write for a few workers, but many need threads that do nothing else.
std::unique_ptr<Executor> writers_for(const Destination& destination, int workers) {
  constexpr int workers_for_each_writer = 16;
  if (!destination.needs().own_files || workers < workers_for_each_writer) return nullptr;
  try {
    return std::make_unique<Executor>(
        ExecutorOptions{.workers = workers / workers_for_each_writer, .name = "spool-write"});
  } catch (const std::system_error&) {
    return nullptr;  // The system allows no more threads.
  }
}

PageRanges ranges_of(const BatchOptions& options) {
  try {
    return PageRanges(options.pages);
  } catch (const std::invalid_argument& error) {
    throw BatchOptionError("pages", error.what());
  }
}

InputFeed feed_for(const BatchOptions& options, const Destination& destination) {
  std::optional<ShardPlanner> planner;
  if (options.shard.count > 1) planner.emplace(options.shard, !destination.needs().whole_inputs);
  InputFeed::ClashKey clash_key;
  if (const OutputFolder* folder = destination.folder()) {
    clash_key = [folder](const Input& input) { return folder->clash_key_of(input); };
  }
  return InputFeed(InputWalker(options), planner, std::move(clash_key));
}

/// False for a fault of the file itself, which every shard meets.
bool may_be_local(const Error& error) {
  const ErrorCode code = error.code();
  return code == ErrorCode::timeout || code == ErrorCode::out_of_memory ||
         code == ErrorCode::crashed || code == ErrorCode::io;
}

/// A fault of the file is reported by only one of the shards that open it. A failure that may be
/// local is reported by each shard that meets it, or that shard's pages would be lost in silence.
bool ours_to_report(const Input& input) {
  if (input.error->code() == ErrorCode::worker_unavailable) return true;
  return input.share.ours && (input.share.first == 0 || may_be_local(*input.error));
}

bool may_be_open_elsewhere(const Input& input) {
  return input.error && may_be_local(*input.error) && (!input.share.ours || input.share.step > 1);
}

/// A limit on the size of files (ulimit -f) also holds for the memory in which a worker returns a
/// page. So under a limit that a page can reach, `io` for a page of an unchanged input is put down
/// to the limit, which later pages would meet too.
bool met_file_size_limit(const BatchItem& item, const PageReport& report) {
  if (!report.error || report.error->code() != ErrorCode::io) return false;
  constexpr std::uint64_t largest_page = std::uint64_t{2} << 30;
  return os::file_size_limit().value_or(largest_page) < largest_page &&
         os::size_and_time(item.input.path) == item.stamp;
}

/// The loop of a batch: it writes the pages that have finished, starts more, and sleeps until it is
/// woken. Only the calling thread uses this class and its members, so none of them has a lock.
/// A writer uses only the page that it is given, and the destination's write().
class PageRun {
 public:
  PageRun(Product product, Renderer& renderer, const BatchOptions& options,
          const PageCallback& on_page, std::uint32_t tiff_limit)
      : product_(product),
        renderer_(renderer),
        options_(options),
        ranges_(ranges_of(options)),
        window_(4 * static_cast<std::size_t>(renderer.options().workers)),
        most_held_(renderer.options().workers),
        reporter_(on_page),
        context_{product, options, reporter_, tiff_limit,
                 [this](const auto&... file) { resume_->record(file...); }},
        destination_(make_destination(context_)),
        in_order_(destination_->needs().pages_in_order),
        most_active_(in_order_ ? 1 : static_cast<std::size_t>(renderer.options().workers)),
        waker_(renderer.executor(), options),
        opener_(
            renderer, options, feed_for(options, *destination_), waker_,
            [this](BatchItem& item) { prepare(item); }, in_order_, false) {
    if (destination_->folder() != nullptr)
      resume_.emplace(context_, renderer.options(), *destination_);
  }
  PageRun(const PageRun&) = delete;
  PageRun& operator=(const PageRun&) = delete;
  ~PageRun() {
    stop_writers();
    for (PendingPage& pending : pending_) pending.cancel();
  }

  BatchSummary run() {
    open_destination();
    while (goes_on() && !done()) turn();
    if (reporter_.stopped()) {
      abandon();
    } else {
      SPOOL_ASSERT(running_ == 0 && bytes_held_ == 0);
      destination_->finish();
    }
    return reporter_.summary();
  }

 private:
  void open_destination() {
    try {
      destination_->open();
    } catch (const std::system_error& error) {
      PageReport report{.file = options_.output};
      mark_failed(report, ErrorCode::io, "cannot write there: " + error.code().message());
      reporter_.stop(*report.error);
      reporter_.report(report);
    }
  }

  void prepare(BatchItem& item) const {
    if (const OutputFolder* folder = destination_->folder()) {
      folder->prepare(item);
      Resume::prepare(item);
    }
  }

  bool done() const { return pending_.empty() && active_.empty() && opener_.ended(); }

  bool goes_on() {
    if (options_.token.cancelled() && !done()) reporter_.interrupt();
    return !reporter_.stopped();
  }

  void turn() {
    const bool started = collect_and_start();
    const bool delivered = deliver();
    if (options_.on_progress) options_.on_progress(progress());
    if (started || delivered || !goes_on() || done()) return;
    if (!waker_.wait(opener_.feed().awaited_fd())) reporter_.interrupt();
  }

  /// More pages start before the finished ones are written, so that workers need not wait for that.
  bool collect_and_start() {
    try {
      collect();
      return start_pages();
    } catch (const Cancelled&) {  // By the batch's token, or by the executor's shutdown.
      reporter_.interrupt();
    } catch (const ShutDown&) {
      reporter_.interrupt();
    }
    return false;
  }

  void collect() {
    for (PendingPage& pending : pending_) {
      if (!pending.running()) continue;
      pending.collect();
      if (pending.running()) continue;
      SPOOL_ASSERT(running_ > 0 && pending.item->running > 0);
      if (met_file_size_limit(*pending.item, pending.report)) reporter_.stop(*pending.report.error);
      --running_;
      --pending.item->running;
      bytes_held_ += pending.bytes_held();
    }
  }

  bool has_room() const {
    return running_ < window_ && pending_.size() - running_ < most_held_.pages &&
           bytes_held_ < most_held_.bytes;
  }

  /// True if it got any further. It stops after a while even with room left, as inputs that fail
  /// and pages that are skipped take up none.
  bool start_pages() {
    std::size_t steps = 0;
    for (; steps < most_held_.pages && has_room() && !reporter_.stopped(); ++steps) {
      opener_.start_opens();
      if (std::shared_ptr<BatchItem> item =
              active_.size() < most_active_ ? opener_.next() : nullptr) {
        admit(std::move(item));
      } else if (!active_.empty()) {
        start_next_page();
      } else {
        break;
      }
    }
    return opener_.start_opens() || steps > 0;
  }

  void admit(std::shared_ptr<BatchItem> item) {
    ++inputs_admitted_;
    if (OutputFolder* folder = destination_->folder();
        folder && may_be_open_elsewhere(item->input)) {
      folder->mark_names_unknown(*item);
    }
    try {
      if (!item->input.error) choose_pages(*item);
    } catch (const Error& error) {
      item->input.error = error;
    }
    if (item->input.error) {
      if (!ours_to_report(item->input)) return;
      PageReport report = item->report_of(std::nullopt, PageStatus::failed);
      mark_failed(report, *item->input.error);
      item->document = {};
      pending_.push_back({std::move(item), std::move(report)});
    } else if (!item->pages.empty()) {
      pages_admitted_ += static_cast<std::int64_t>(item->pages.size());
      active_.push_back(std::move(item));
    }
  }

  void choose_pages(BatchItem& item) {
    const int count = *item.page_count;
    const std::vector<int> chosen = ranges_.select(count);
    if (chosen.empty()) {
      std::string cause = "it has " + std::to_string(count) + (count == 1 ? " page" : " pages");
      if (count > 0) cause += ", so " + base::in_quotes(options_.pages) + " chooses none";
      throw Error(ErrorCode::page_out_of_range, std::move(cause), item.input.path);
    }
    const Share share = item.input.share;
    for (auto i = static_cast<std::size_t>(share.first); share.ours && i < chosen.size();
         i += static_cast<std::size_t>(share.step)) {
      item.pages.push_back(chosen[i]);
    }
    destination_->admit(item, chosen);
  }

  void start_next_page() {
    const auto place = std::min_element(active_.begin(), active_.end(),
                                        [](auto& a, auto& b) { return a->running < b->running; });
    BatchItem& item = **place;
    SPOOL_ASSERT(item.started < item.pages.size());
    if (auto skipped = resume_ ? resume_->find_done(item, item.started) : std::nullopt) {
      pending_.push_back({*place, std::move(*skipped)});
    } else {
      PendingPage& pending = pending_.emplace_back(
          PendingPage{*place, item.report_of(item.pages[item.started], PageStatus::ok)});
      destination_->check_page(item, pending.report);
      if (pending.report.status == PageStatus::ok) submit(pending);
    }
    if (++item.started == item.pages.size()) {
      item.document = {};  // Its tasks keep it open for as long as they need it.
      active_.erase(place);
    }
  }

  void submit(PendingPage& pending) {
    BatchItem& item = *pending.item;
    const int page = *pending.report.page;
    pending.submitted = std::chrono::steady_clock::now();
    if (product_ == Product::text) {
      const TextOptions how{options_.encode.order, options_.encode.words, options_.render.crop};
      pending.text_task =
          renderer_.text_blocking(item.document, page, how, waker_.reply(), waker_.task_options());
    } else {
      pending.image_task =
          renderer_.encode_blocking(item.document, page, options_.render, options_.encode,
                                    waker_.reply(), waker_.task_options());
    }
    ++running_;
    ++item.running;
  }

  bool deliver() {
    bool delivered = false;
    for (auto pending = pending_.begin(); pending != pending_.end() && goes_on();) {
      if (pending->running() || !write_own_file(*pending)) {
        if (in_order_) break;
        ++pending;
        continue;
      }
      SPOOL_ASSERT(bytes_held_ >= pending->bytes_held());
      bytes_held_ -= pending->bytes_held();
      if (pending->report.page) ++pages_done_;
      PendingPage ready = std::move(*pending);
      pending = pending_.erase(pending);
      put(std::move(ready));
      delivered = true;
    }
    return delivered;
  }

  /// False while a writer has the page.
  bool write_own_file(PendingPage& pending) {
    if (pending.write_task) {
      if (!has_ended(*pending.write_task)) return false;
      pending.write_task->get();
    } else if (destination_->needs().own_files && pending.report.status == PageStatus::ok) {
      if (writers_) {
        pending.write_task = writers_->submit([this, &pending] { pending.write(*destination_); },
                                              waker_.reply(), {.dispatch = Dispatch::worker});
        return false;
      }
      pending.write(*destination_);
    }
    return true;
  }

  void note_write_error(PendingPage& page) {
    if (!page.write_error || !*page.write_error) return;
    destination_->folder()->mark_unwritten(*page.item, page.report, *page.write_error, reporter_);
  }

  void put(PendingPage page) {
    const spool::detail::TraceSlice slice(destination_->needs().own_files ? "report" : "write");
    note_write_error(page);
    EncodedImage image = writers_ ? page.report.image : EncodedImage();
    destination_->put(*page.item, std::move(page.report));
    // Freeing its shared memory is costly too.
    if (writers_) writers_->post([last = std::move(image)] {});
  }

  BatchProgress progress() {
    InputFeed& feed = opener_.feed();
    feed.look_ahead();
    const auto inputs_left = static_cast<std::int64_t>(opener_.under_way() + feed.found_ahead());
    const std::int64_t expected = pages_admitted_ + inputs_left * pages_admitted_ /
                                                        std::max<std::int64_t>(inputs_admitted_, 1);
    BatchProgress progress{.pages_done = pages_done_,
                           .pages_expected = static_cast<int>(
                               std::min<std::int64_t>(expected, std::numeric_limits<int>::max())),
                           .exact = opener_.ended()};
    name_oldest(progress);
    return progress;
  }

  void name_oldest(BatchProgress& progress) const {
    const auto page = std::find_if(pending_.begin(), pending_.end(),
                                   [](const PendingPage& pending) { return pending.running(); });
    const Opener::Opening* const opening = opener_.oldest_unfinished();
    const auto now = std::chrono::steady_clock::now();
    if (page != pending_.end() && (opening == nullptr || page->submitted < opening->submitted)) {
      progress.oldest_file = page->report.file;
      progress.oldest_page = page->report.page;
      progress.oldest_age = now - page->submitted;
    } else if (opening != nullptr) {
      progress.oldest_file = opening->item->input.path;
      progress.oldest_age = now - opening->submitted;
    }
  }

  /// The files that are being written are finished, and the others are not begun.
  void stop_writers() {
    if (writers_) writers_->shutdown(Pending::cancel);
  }

  void abandon() {
    stop_writers();
    for (PendingPage& pending : pending_) note_write_error(pending);
    for (PendingPage& pending : pending_) pending.cancel();
    destination_->abandon();
    for (const PendingPage& pending : std::exchange(pending_, {})) {
      // What stopped the batch has been reported once, and is no fault of these inputs.
      if (pending.report.error && pending.report.error->code() == ErrorCode::worker_unavailable)
        continue;
      reporter_.report(pending.report);
    }
  }

  const Product product_;
  Renderer& renderer_;
  const BatchOptions& options_;
  const PageRanges ranges_;
  /// Pages submitted at a time: for each worker, one to run, one sent ahead, and two to choose
  /// from.
  const std::size_t window_;
  const Backlog most_held_;
  Reporter reporter_;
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
  std::size_t running_ = 0;                         // Pending pages that have a task.
  std::size_t bytes_held_ = 0;                      // By the other pending pages.

  std::int64_t inputs_admitted_ = 0;
  std::int64_t pages_admitted_ = 0;
  int pages_done_ = 0;
  const std::unique_ptr<Executor> writers_ =
      writers_for(*destination_, renderer_.options().workers);
};

}  // namespace

BatchSummary run_pages(Product product, Renderer& renderer, const BatchOptions& options,
                       const PageCallback& on_page, std::uint32_t tiff_limit) {
  return PageRun(product, renderer, options, on_page, tiff_limit).run();
}

}  // namespace spool::pdf::batch
