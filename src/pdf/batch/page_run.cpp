#include "pdf/batch/page_run.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <spool/detail/trace.hpp>

#include "base/assert.hpp"
#include "os/file.hpp"
#include "pdf/options/table.hpp"

namespace spool::pdf::batch {
namespace {

/// Writing a page takes about a thirtieth of the time of drawing one. So the batch's own thread can
/// write for a few workers, but many need threads that do nothing else.
std::unique_ptr<Executor> writers_for(const Destination& destination, int workers) {
  constexpr int workers_for_each_writer = 16;
  if (!destination.needs().own_files || workers < workers_for_each_writer) return nullptr;
  try {
    return std::make_unique<Executor>(
        ExecutorOptions{.workers = workers / workers_for_each_writer,
                        .name = "spool-write",
                        .stall_after = std::chrono::nanoseconds::max()});
  } catch (const std::system_error&) {
    return nullptr;  // The system allows no more threads.
  }
}

InputFeed feed_for(const BatchOptions& options, InputQueue<Input>& added,
                   const Destination& destination) {
  options::check_ranges(Option::Target::batch, {.batch = {.shard = options.shard}});
  std::optional<ShardPlanner> planner;
  if (options.shard.count > 1) planner.emplace(options.shard, !destination.needs().whole_inputs);
  InputFeed::ClashKey clash_key;
  if (const OutputFolder* folder = destination.folder()) {
    clash_key = [folder](const Input& input) { return folder->clash_key_of(input); };
  }
  return InputFeed(InputWalker(options, &added), planner, std::move(clash_key));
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
         os::size_and_time(item.input.path()) == item.stamp;
}

}  // namespace

PageRun::PageRun(Renderer& renderer, const OutputContext& context, InputQueue<Input>& added,
                 const Event& wake)
    : renderer_(renderer),
      options_(context.options),
      added_(added),
      ranges_(options_.pages),
      window_(4 * static_cast<std::size_t>(renderer.options().workers)),
      most_held_(renderer.options().workers),
      reporter_(context.reporter),
      context_{context.request, options_, reporter_, context.tiff_limit,
               [this](const auto&... file) { resume_->record(file...); }},
      destination_(make_destination(context_)),
      in_order_(destination_->needs().pages_in_order),
      most_active_(in_order_ ? 1 : static_cast<std::size_t>(renderer.options().workers)),
      waker_(renderer.executor(), options_, wake),
      opener_(
          renderer, options_, feed_for(options_, added, *destination_), waker_,
          [this](BatchItem& item) { prepare(item); }, in_order_, false),
      writers_(writers_for(*destination_, renderer.options().workers)) {
  if (destination_->folder() != nullptr)
    resume_.emplace(context_, renderer.options(), *destination_);
}

PageRun::~PageRun() {
  stop_writers();
  for (PendingPage& pending : pending_) pending.cancel();
}

PageRun::Outcome PageRun::advance() {
  waker_.stop_watching();
  // Freeing a page's shared memory is costly too, and by now the caller has had these.
  if (!to_free_.empty()) writers_->post([last = std::exchange(to_free_, {})] {});
  if (!std::exchange(begun_, true)) open_destination();
  if (goes_on() && !done()) {
    const bool started = undelivered_ || collect_and_start();
    const bool delivered = deliver();
    if (undelivered_) return Outcome::busy;
    if (options_.on_progress) options_.on_progress(progress());
    if (started || delivered || !goes_on() || done()) return Outcome::busy;
    if (waker_.watch(opener_.feed().awaited_fd())) return Outcome::idle;
    reporter_.interrupt();
  }
  if (reporter_.stopped()) {
    abandon();
  } else {
    SPOOL_ASSERT(running_ == 0 && bytes_held_ == 0);
    destination_->finish();
  }
  return Outcome::ended;
}

void PageRun::open_destination() {
  try {
    destination_->open(options_.inputs.size() + added_.size());
  } catch (const std::system_error& error) {
    PageReport report{.file = options_.output};
    mark_failed(report, ErrorCode::io, "cannot write there: " + error.code().message());
    reporter_.stop(*report.error);
    reporter_.report(std::move(report));
  }
}

void PageRun::prepare(BatchItem& item) const {
  if (const OutputFolder* folder = destination_->folder()) {
    folder->prepare(item);
    Resume::prepare(item);
  }
}

bool PageRun::done() const { return pending_.empty() && active_.empty() && opener_.ended(); }

bool PageRun::goes_on() {
  if (options_.token.cancelled() && !done()) reporter_.interrupt();
  return !reporter_.stopped();
}

bool PageRun::collect_and_start() {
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

void PageRun::collect() {
  for (PendingPage& pending : pending_) {
    if (!pending.running()) continue;
    pending.collect();
    if (pending.running()) continue;
    SPOOL_ASSERT(running_ > 0 && pending.item->running > 0);
    if (met_file_size_limit(*pending.item, pending.report)) reporter_.stop(*pending.report.error);
    --running_;
    --pending.item->running;
    bytes_held_ += pending.bytes_held;
  }
}

bool PageRun::has_room() const {
  return running_ < window_ && pending_.size() - running_ < most_held_.pages &&
         bytes_held_ < most_held_.bytes;
}

bool PageRun::start_pages() {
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

void PageRun::admit(std::shared_ptr<BatchItem> item) {
  ++inputs_admitted_;
  if (OutputFolder* folder = destination_->folder(); folder && may_be_open_elsewhere(item->input)) {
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

void PageRun::choose_pages(BatchItem& item) {
  const std::vector<int> chosen = ranges_.select_some(*item.page_count, item.input.name);
  const Share share = item.input.share;
  for (auto i = static_cast<std::size_t>(share.first); share.ours && i < chosen.size();
       i += static_cast<std::size_t>(share.step)) {
    item.pages.push_back(chosen[i]);
  }
  destination_->admit(item, chosen);
}

void PageRun::start_next_page() {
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

void PageRun::submit(PendingPage& pending) {
  BatchItem& item = *pending.item;
  const int page = *pending.report.page;
  pending.submitted = std::chrono::steady_clock::now();
  pending.task =
      renderer_.page_blocking(item.document, page, context_.request, waker_.task_options());
  ++running_;
  ++item.running;
}

bool PageRun::deliver() {
  bool delivered = false;
  auto pending = std::exchange(undelivered_, std::nullopt).value_or(pending_.begin());
  while (pending != pending_.end() && goes_on()) {
    if (reporter_.has_report()) {
      undelivered_ = pending;
      return true;
    }
    if (pending->running() || !write_own_file(*pending)) {
      if (in_order_) break;
      ++pending;
      continue;
    }
    SPOOL_ASSERT(bytes_held_ >= pending->bytes_held);
    bytes_held_ -= pending->bytes_held;
    if (pending->report.page) ++pages_done_;
    PendingPage ready = std::move(*pending);
    pending = pending_.erase(pending);
    put(std::move(ready));
    delivered = true;
  }
  return delivered;
}

bool PageRun::write_own_file(PendingPage& pending) {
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

void PageRun::note_write_error(PendingPage& page) {
  if (!page.write_error || !*page.write_error) return;
  destination_->folder()->mark_unwritten(*page.item, page.report, *page.write_error, reporter_);
}

void PageRun::put(PendingPage page) {
  const spool::detail::TraceSlice slice(destination_->needs().own_files ? "report" : "write");
  note_write_error(page);
  if (writers_) to_free_.push_back(page.report.result);
  destination_->put(*page.item, std::move(page.report));
}

BatchProgress PageRun::progress() {
  InputFeed& feed = opener_.feed();
  feed.look_ahead();
  const auto inputs_left = static_cast<std::int64_t>(opener_.under_way() + feed.found_ahead());
  const std::int64_t expected =
      pages_admitted_ + inputs_left * pages_admitted_ / std::max<std::int64_t>(inputs_admitted_, 1);
  BatchProgress progress{.pages_done = pages_done_,
                         .pages_expected = static_cast<int>(
                             std::min<std::int64_t>(expected, std::numeric_limits<int>::max())),
                         .exact = opener_.ended()};
  name_oldest(progress);
  return progress;
}

void PageRun::name_oldest(BatchProgress& progress) const {
  const auto page = std::find_if(pending_.begin(), pending_.end(),
                                 [](const PendingPage& pending) { return pending.running(); });
  const Opener::Opening* const opening = opener_.oldest_unfinished();
  const auto now = std::chrono::steady_clock::now();
  if (page != pending_.end() && (opening == nullptr || page->submitted < opening->submitted)) {
    progress.oldest_file = page->report.file;
    progress.oldest_page = page->report.page;
    progress.oldest_age = now - page->submitted;
  } else if (opening != nullptr) {
    progress.oldest_file = opening->item->input.name;
    progress.oldest_age = now - opening->submitted;
  }
}

void PageRun::stop_writers() {
  if (writers_) writers_->shutdown(Pending::cancel);
}

void PageRun::abandon() {
  stop_writers();
  for (PendingPage& pending : pending_) note_write_error(pending);
  for (PendingPage& pending : pending_) pending.cancel();
  destination_->abandon();
  for (PendingPage& pending : std::exchange(pending_, {})) {
    // What stopped the batch has been reported once, and is no fault of these inputs.
    if (pending.report.error && pending.report.error->code() == ErrorCode::worker_unavailable)
      continue;
    reporter_.report(std::move(pending.report));
  }
}

}  // namespace spool::pdf::batch
