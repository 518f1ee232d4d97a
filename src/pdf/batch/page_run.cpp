#include "pdf/batch/page_run.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <list>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include "pdf/batch/bell.hpp"
#include "pdf/batch/destination.hpp"
#include "pdf/batch/opener.hpp"
#include "pdf/batch/page_ranges.hpp"
#include "pdf/batch/page_slot.hpp"
#include "pdf/batch/text.hpp"

namespace spool::pdf::batch {
namespace {

// Where pages must come out in order, these bound what may pile up behind a slow one.
constexpr std::size_t most_pages_held = 256;
constexpr std::size_t most_bytes_held = std::size_t{64} << 20;

PageRanges ranges_of(const BatchOptions& options) {
  try {
    return PageRanges(options.pages);
  } catch (const std::invalid_argument& error) {
    throw BatchOptionError("pages", error.what());
  }
}

InputFeed feed_for(const BatchOptions& options, const Destination& destination) {
  std::optional<ShardDealer> dealer;
  if (options.shard.count > 1) dealer.emplace(options.shard, !destination.needs().whole_inputs);
  InputFeed::Family family;
  if (const OutputFolder* folder = destination.folder()) {
    family = [folder](const Input& input) { return folder->family_of(input); };
  }
  return InputFeed(InputWalker(options), dealer, std::move(family));
}

/// False for a fault of the file itself, which every shard meets.
bool may_be_local(const Error& error) {
  const ErrorCode code = error.code();
  return code == ErrorCode::timeout || code == ErrorCode::out_of_memory ||
         code == ErrorCode::crashed || code == ErrorCode::io;
}

/// Of the shards that open an input, one tells of a failure that they all meet. Any other failure
/// would lose this shard's pages in silence.
bool ours_to_report(const Input& input) {
  if (input.error->code() == ErrorCode::worker_unavailable) return true;
  return input.share.ours && (input.share.first == 0 || may_be_local(*input.error));
}

bool may_be_open_elsewhere(const Input& input) {
  return input.error && may_be_local(*input.error) && (!input.share.ours || input.share.step > 1);
}

/// One thread's loop: pass on the pages that have finished, start more, and sleep until rung.
class PageRun {
 public:
  PageRun(Product product, Renderer& renderer, const BatchOptions& options,
          const PageCallback& on_page)
      : product_(product),
        renderer_(renderer),
        options_(options),
        ranges_(ranges_of(options)),
        window_(4 * static_cast<std::size_t>(renderer.options().workers)),
        reporter_(on_page),
        destination_(make_destination({product, options, reporter_}, renderer.options())),
        in_order_(destination_->needs().pages_in_order),
        breadth_(in_order_ ? 1 : static_cast<std::size_t>(renderer.options().workers)),
        bell_(renderer.executor(), options.token, options.priority),
        opener_(renderer, options, feed_for(options, *destination_), bell_, destination_->folder(),
                in_order_) {}
  PageRun(const PageRun&) = delete;
  PageRun& operator=(const PageRun&) = delete;
  ~PageRun() {
    for (PageSlot& slot : slots_) slot.cancel();
  }

  BatchSummary run() {
    open_destination();
    while (goes_on() && !done()) turn();
    if (reporter_.stopped()) {
      wind_up();
    } else {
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

  bool done() const { return slots_.empty() && active_.empty() && opener_.ended(); }

  bool goes_on() {
    if (options_.token.cancelled() && !done()) reporter_.interrupt();
    return !reporter_.stopped();
  }

  void turn() {
    const bool started = collect_and_start();
    const bool delivered = deliver();
    if (options_.on_progress) options_.on_progress(progress());
    if (started || delivered || !goes_on() || done()) return;
    if (!bell_.wait(opener_.feed().awaited_fd())) reporter_.interrupt();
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
    for (PageSlot& slot : slots_) {
      if (!slot.running()) continue;
      slot.collect(options_.encode.text);
      if (slot.running()) continue;
      --running_;
      --slot.job->running;
      bytes_held_ += slot.bytes_held();
    }
  }

  bool has_room() const {
    return running_ < window_ && slots_.size() - running_ < most_pages_held &&
           bytes_held_ < most_bytes_held;
  }

  /// True if it got any further. It stops after a while even with room left, as inputs that fail
  /// and pages that are skipped take up none.
  bool start_pages() {
    std::size_t steps = 0;
    for (; steps < most_pages_held && has_room(); ++steps) {
      opener_.top_up();
      if (std::shared_ptr<Job> job = active_.size() < breadth_ ? opener_.next() : nullptr) {
        admit(std::move(job));
      } else if (!active_.empty()) {
        start_next_page();
      } else {
        break;
      }
    }
    return opener_.top_up() || steps > 0;
  }

  void admit(std::shared_ptr<Job> job) {
    ++inputs_admitted_;
    if (OutputFolder* folder = destination_->folder();
        folder && may_be_open_elsewhere(job->input)) {
      folder->put_names_in_doubt(*job);
    }
    try {
      if (!job->input.error) choose_pages(*job);
    } catch (const Error& error) {
      job->input.error = error;
    }
    if (job->input.error) {
      if (!ours_to_report(job->input)) return;
      PageReport report = job->report_of(std::nullopt, PageStatus::failed);
      report.error = job->input.error;
      job->document = {};
      slots_.push_back({std::move(job), std::move(report)});
    } else if (!job->pages.empty()) {
      pages_admitted_ += static_cast<std::int64_t>(job->pages.size());
      active_.push_back(std::move(job));
    }
  }

  void choose_pages(Job& job) {
    const int count = *job.page_count;
    const std::vector<int> chosen = ranges_.select(count);
    if (chosen.empty()) {
      std::string cause = "it has " + std::to_string(count) + (count == 1 ? " page" : " pages");
      if (count > 0) cause += ", so " + in_quotes(options_.pages) + " chooses none";
      throw Error(ErrorCode::page_out_of_range, std::move(cause), job.input.path);
    }
    const Share share = job.input.share;
    for (auto i = static_cast<std::size_t>(share.first); share.ours && i < chosen.size();
         i += static_cast<std::size_t>(share.step)) {
      job.pages.push_back(chosen[i]);
    }
    destination_->admit(job, chosen);
  }

  void start_next_page() {
    const auto place = std::min_element(active_.begin(), active_.end(),
                                        [](auto& a, auto& b) { return a->running < b->running; });
    Job& job = **place;
    const int page = job.pages[job.started];
    if (auto skipped = destination_->recall(job, job.started)) {
      slots_.push_back({*place, std::move(*skipped)});
    } else {
      PageSlot& slot = slots_.emplace_back(PageSlot{*place, job.report_of(page, PageStatus::ok)});
      if (product_ == Product::text) {
        slot.text_task =
            renderer_.text_blocking(job.document, page, bell_.reply(), bell_.task_options());
      } else {
        slot.image_task =
            renderer_.encode_blocking(job.document, page, options_.render, options_.encode,
                                      bell_.reply(), bell_.task_options());
      }
      ++running_;
      ++job.running;
    }
    if (++job.started == job.pages.size()) {
      job.document = {};  // Its tasks keep it open for as long as they need it.
      active_.erase(place);
    }
  }

  bool deliver() {
    bool delivered = false;
    for (auto slot = slots_.begin(); slot != slots_.end() && goes_on();) {
      if (slot->running()) {
        if (in_order_) break;
        ++slot;
        continue;
      }
      bytes_held_ -= slot->bytes_held();
      if (slot->report.page) ++pages_done_;
      PageSlot ready = std::move(*slot);
      slot = slots_.erase(slot);
      destination_->put(*ready.job, std::move(ready.report));
      delivered = true;
    }
    return delivered;
  }

  BatchProgress progress() {
    InputFeed& feed = opener_.feed();
    feed.look_ahead();
    const auto inputs_left = static_cast<std::int64_t>(opener_.under_way() + feed.found_ahead());
    const std::int64_t expected = pages_admitted_ + inputs_left * pages_admitted_ /
                                                        std::max<std::int64_t>(inputs_admitted_, 1);
    return {.pages_done = pages_done_,
            .pages_expected =
                static_cast<int>(std::min<std::int64_t>(expected, std::numeric_limits<int>::max())),
            .exact = opener_.ended()};
  }

  void wind_up() {
    for (PageSlot& slot : slots_) slot.cancel();
    destination_->abandon();
    for (const PageSlot& slot : std::exchange(slots_, {})) {
      // What stopped the batch has been told once, and is no fault of these inputs.
      if (slot.report.error && slot.report.error->code() == ErrorCode::worker_unavailable) continue;
      reporter_.report(slot.report);
    }
  }

  const Product product_;
  Renderer& renderer_;
  const BatchOptions& options_;
  const PageRanges ranges_;
  /// Pages submitted at a time: for each worker, one to run, one sent ahead, and two to choose
  /// from.
  const std::size_t window_;
  Reporter reporter_;
  const std::unique_ptr<Destination> destination_;
  const bool in_order_;
  /// Inputs whose pages are started side by side. With one for each worker, a worker can keep to a
  /// document, and its fonts and images are not decoded again in the others.
  const std::size_t breadth_;
  Bell bell_;
  Opener opener_;

  std::vector<std::shared_ptr<Job>> active_;  // Those with pages yet to start.
  std::list<PageSlot> slots_;                 // In the order in which they were started.
  std::size_t running_ = 0;                   // Slots with a task.
  std::size_t bytes_held_ = 0;                // By the others.

  std::int64_t inputs_admitted_ = 0;
  std::int64_t pages_admitted_ = 0;
  int pages_done_ = 0;
};

}  // namespace

BatchSummary run_pages(Product product, Renderer& renderer, const BatchOptions& options,
                       const PageCallback& on_page) {
  return PageRun(product, renderer, options, on_page).run();
}

}  // namespace spool::pdf::batch
