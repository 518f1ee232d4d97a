#include "pdf/batch/batch_state.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include <spool/detail/countdown.hpp>

#include "pdf/batch/extract_run.hpp"

namespace spool::pdf::detail {
namespace {

BatchOptions with_token(BatchOptions options, const CancelSource& source) {
  options.token = source.token();
  return options;
}

}  // namespace

/// Gives back the turn, which its maker has taken.
class BatchState::Turn {
 public:
  explicit Turn(BatchState& state) : state_(state) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (state_.abandoned_) state_.end_run();
    state_.turn_.release();
  }

 private:
  BatchState& state_;
};

/// Marks the thread that has the turn, since user code that runs there must not wait for it.
class BatchState::Here {
 public:
  explicit Here(BatchState& state) : state_(state) { state_.here_ = std::this_thread::get_id(); }
  Here(const Here&) = delete;
  Here& operator=(const Here&) = delete;
  ~Here() { state_.here_ = std::thread::id(); }

 private:
  BatchState& state_;
};

BatchState::BatchState(Renderer& renderer, const PageRequest& request, BatchOptions options,
                       std::uint32_t tiff_limit)
    : stop_(CancelSource::linked({options.token})),
      options_(with_token(std::move(options), stop_)),
      request_(settle(request, options_)),
      run_(!options_.extract.empty()
               ? batch::make_extract_run(renderer, options_, reporter_, inputs_, wake_)
               : std::make_unique<batch::PageRun>(
                     renderer, batch::OutputContext{request_, options_, reporter_, tiff_limit},
                     inputs_, wake_)) {}

std::optional<PageReport> BatchState::next(Timeout timeout) {
  if (here_ == std::this_thread::get_id()) {
    throw DeadlockError(
        "spool: Batch::next was called from within itself, and would wait for itself");
  }
  const spool::detail::Countdown countdown(timeout);
  if (!turn_.wait(timeout)) return std::nullopt;
  const Turn turn(*this);
  const Here here(*this);
  while (true) {
    const Then then = step();
    if (then == Then::report) return take_report();
    const std::chrono::nanoseconds left = countdown.left();
    if (then == Then::end || left.count() == 0) return std::nullopt;
    if (then == Then::wait) {
      wake_.wait(std::min<std::chrono::nanoseconds>(left, batch::Waker::longest_sleep));
    }
  }
}

Coroutine<std::optional<PageReport>> BatchState::await_next(std::shared_ptr<BatchState> self) {
  co_await until(self->turn_);
  const Turn turn(*self);
  while (true) {
    Then then = Then::again;
    {
      const Here here(*self);
      then = self->step();
    }
    if (then == Then::report) co_return self->take_report();
    if (then == Then::end) co_return std::nullopt;
    // Also with more to do, so that a cancellation is seen and other tasks get the thread.
    const auto sleep =
        then == Then::wait ? batch::Waker::longest_sleep : std::chrono::milliseconds(0);
    co_await until(self->wake_, sleep);
  }
}

BatchSummary BatchState::for_each(const PageCallback& on_page) {
  while (const std::optional<PageReport> report = next()) {
    if (on_page) on_page(*report);
  }
  return summary();
}

BatchState::Then BatchState::step() {
  if (abandoned_) end_run();
  bool idle = false;
  if (run_ && !reporter_.has_report()) {
    try {
      if (!options_.keep_open) inputs_.close();
      const batch::Run::Outcome outcome = run_->advance();
      idle = outcome == batch::Run::Outcome::idle;
      if (outcome == batch::Run::Outcome::ended) end_run();
    } catch (...) {
      failure_ = std::current_exception();
      end_run();
    }
  }
  if (reporter_.has_report()) return Then::report;
  if (run_) return idle ? Then::wait : Then::again;
  {
    const base::ScopedLock lock(mutex_);
    const int lost = reporter_.take_uncommitted();
    summary_.ok -= lost;
    summary_.cancelled += lost;
    summary_.interrupted = reporter_.interrupted();
    summary_.stopped_by = reporter_.stopped_by();
  }
  ended_ = true;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return Then::end;
}

PageReport BatchState::take_report() {
  PageReport report = reporter_.take_report();
  report.parts = request_.parts;
  report.image = {report.result};
  report.text = report.result.text();
  report.words = report.result.words();
  const base::ScopedLock lock(mutex_);
  switch (report.status) {
    case PageStatus::ok: ++summary_.ok; break;
    case PageStatus::skipped: ++summary_.skipped; break;
    case PageStatus::failed: ++summary_.failed; break;
    case PageStatus::cancelled: ++summary_.cancelled; break;
  }
  return report;
}

void BatchState::end_run() {
  if (run_ && abandoned_) reporter_.interrupt();
  run_.reset();
  inputs_.stop();
}

void BatchState::cancel() { stop_.cancel(); }

void BatchState::abandon() {
  abandoned_ = true;
  cancel();
  // If this is one of its own callbacks, the turn that is under way ends the run.
  if (here_ == std::this_thread::get_id()) return;
  turn_.wait();
  const Turn last(*this);
}

BatchSummary BatchState::summary() const {
  const base::ScopedLock lock(mutex_);
  return summary_;
}

}  // namespace spool::pdf::detail
