#include "core/executor/drain.hpp"

#include <string>
#include <vector>

#include "core/base/access.hpp"
#include "core/cancel/canceller.hpp"
#include "core/dispatch/blocker.hpp"
#include "core/dispatch/frame.hpp"
#include "core/executor/ending.hpp"
#include "core/executor/executor_core.hpp"
#include "core/executor/open_promises.hpp"
#include "core/executor/stall.hpp"
#include "core/executor/task_control.hpp"
#include "core/trace/trace.hpp"

namespace spool::detail {
namespace {

/// One thread's wait for an executor to be idle.
class Drain {
 public:
  enum class Outcome {
    idle,
    own_replies_left,   ///< This thread is inside a reply, and cannot run its others yet.
    own_callback_left,  ///< A worker waits for the cancel callback that this thread is in.
    promises_left,
    exiting,  ///< The process is exiting, and only other threads' replies are left.
    timed_out
  };

  enum class Goal { idle_in_time, idle, shutdown };

  Drain(ExecutorCore& core, Goal goal) : core_(core), goal_(goal) {}

  Outcome wait(const Deadline& deadline) {
    const Outcome outcome = wait_for_work(deadline);
    // The last tasks may have posted functions here, and those may submit more.
    return outcome != Outcome::timed_out && blocker_.serve_present() ? wait_for_work(deadline)
                                                                     : outcome;
  }

 private:
  Outcome wait_for_work(const Deadline& deadline) {
    if (look(); seen_.idle) return Outcome::idle;
    Canceller::finish_enclosing();
    const WaitList::Entry entry(core_.idle_waiters, core_.lock, blocker_.thread().parker);
    Time exit_check_at = now() + exit_check_delay;
    for (;;) {
      const Time pause_at = std::min({exit_check_at, stall_at_, poll_at_});
      const bool woken = blocker_.until(
          [&] {
            return look(), is_done() || begins_to_stall() || must_poll() || must_cancel_promises();
          },
          deadline, pause_at);
      if (is_done()) return outcome();
      const Time time = now();
      if (!woken && (time < pause_at || deadline.has_passed())) return Outcome::timed_out;
      if (time >= exit_check_at) {
        exit_check_at = os::never;
        notice_exit(core_);
      }
      watch_for_stall(time);
      watch_for_promises(time);
    }
  }

  /// How far the executor is from idle, as this thread sees it.
  struct Progress {
    int unfinished = 0;  // Less what waits for open promises, or for this thread's cancel callback.
    int replies = 0;     // Less own_replies, and at exit less those of other threads.
    int own_replies = 0;  // Those that this thread has but may not run now.
    std::uint32_t replies_done = 0;
    bool idle = false;
    bool has_composed = false;
    bool only_promises = false;  // All that is unfinished waits for open promises.
  };

  void look() {
    {
      const Section section(core_.lock);
      count();
    }
    const bool exiting = core_.exiting.load();
    if (!seen_.has_composed || (WaitGraph::promises.load() == 0 && !exiting)) return;
    // A search of very many promises must not keep the locks from the work that is waited for.
    const Time start = now();
    if (start < next_search_at_) return;
    {
      const WaitGraph graph;
      const Section section(core_.lock);
      count(goal_ == Goal::shutdown || exiting ? is_stuck_on_promises(core_, graph)
                                               : only_promises_are_left(core_, graph));
    }
    constexpr Time long_search = 100'000;
    const Time spent = now() - start;
    if (spent <= long_search || seen_.only_promises) return;
    constexpr Time longest_pause = 500'000'000;  // The thread may only have been suspended.
    next_search_at_ = start + spent + std::min(10 * spent, longest_pause);
  }

  void count(bool only_promises = false) noexcept SPOOL_REQUIRES(executor_lock) {
    const std::uint32_t done = core_.replies_done();
    seen_ = {.unfinished = core_.counts.unfinished(),
             .replies = static_cast<int>(core_.counts.replies_sent - done),
             .replies_done = done};
    seen_.idle = seen_.unfinished == 0 && seen_.replies == 0;
    seen_.has_composed = !core_.composed_tasks.empty() || !core_.visitors.empty();
    seen_.only_promises = only_promises && seen_.has_composed;
    if (seen_.only_promises) {
      seen_.unfinished = 0;
    } else if (core_.awaiting_cancellers > 0) {
      for (const Worker& worker : core_.workers.all()) {
        if (is_running_here(worker.awaited_callback)) seen_.unfinished -= worker.running;
      }
    }
    const bool exiting = core_.exiting.load();
    // Those of a stuck executor are on its blocked workers, or behind them.
    const int stuck_replies = seen_.only_promises && (goal_ == Goal::shutdown || exiting)
                                  ? core_.counts.worker_replies
                                  : 0;
    seen_.replies -= stuck_replies;
    if (seen_.unfinished > 0 || seen_.replies == 0 || !(blocker_.defers_replies() || exiting))
      return;
    const int own = blocker_.thread().mailbox.count_replies_of(&core_);
    if (exiting) seen_.replies = own + core_.counts.worker_replies - stuck_replies;
    if (blocker_.defers_replies()) seen_.own_replies = own;
    seen_.replies -= seen_.own_replies;
  }

  // A worker that has yet to wake still names a callback that has returned.
  bool is_running_here(const CancelCallback* callback) const noexcept {
    return callback != nullptr && callback->runner == &blocker_.thread() &&
           !callback->returned.is_open();
  }

  bool is_quiet() const noexcept {
    return seen_.unfinished == 0 && seen_.replies == 0 &&
           (goal_ != Goal::idle_in_time || seen_.own_replies == 0);
  }
  /// A reply that this thread has deferred may yet set a promise.
  bool is_held_by_promises() const noexcept {
    return goal_ == Goal::shutdown && seen_.only_promises && seen_.own_replies == 0 &&
           (may_cancel_promises_ || !core_.exiting.load());
  }
  bool is_done() const noexcept { return is_quiet() && !is_held_by_promises(); }

  // Composed tasks can come to wait for a promise with no change to this executor's counts, as when
  // a task of another executor ends. So while there are any, it looks again now and then.
  bool must_poll() const noexcept { return seen_.has_composed && poll_at_ == os::never; }
  bool must_cancel_promises() const noexcept {
    return may_cancel_promises_ && is_quiet() && is_held_by_promises();
  }

  void watch_for_promises(Time time) {
    const Time longest_poll_interval = WaitGraph::promises.load() > 0 ? 8'000'000 : 64'000'000;
    if (must_cancel_promises()) may_cancel_promises_ = cancel_open_promises(core_);
    if (time >= poll_at_) {
      poll_at_ = os::never;
      poll_interval_ = std::min(poll_interval_ * 2, longest_poll_interval);
      may_cancel_promises_ = true;
    }
    if (must_poll()) poll_at_ = now() + poll_interval_;
  }

  Outcome outcome() const noexcept {
    if (seen_.idle) return Outcome::idle;
    if (seen_.own_replies > 0) return Outcome::own_replies_left;
    if (core_.exiting.load()) return Outcome::exiting;
    return seen_.only_promises ? Outcome::promises_left : Outcome::own_callback_left;
  }

  // Until only replies are left, a stall is for the worker that it holds to report.
  bool begins_to_stall() const noexcept {
    return seen_.unfinished == 0 && stall_at_ == os::never && may_report_;
  }

  void watch_for_stall(Time time) {
    if (time >= stall_at_) {
      stall_at_ = os::never;
      may_report_ = seen_.unfinished > 0 || seen_.replies_done != replies_done_before_;
      if (!may_report_) report_stalled_drain(core_);
    }
    if (!begins_to_stall()) return;
    stall_at_ = later(time, core_.options().stall_after.count());
    may_report_ = stall_at_ != os::never;
    replies_done_before_ = seen_.replies_done;
  }

  ExecutorCore& core_;
  const Goal goal_;
  Blocker blocker_{{.owner = &core_}};
  Progress seen_;
  Time stall_at_ = os::never;
  std::uint32_t replies_done_before_ = 0;
  bool may_report_ = true;
  Time next_search_at_ = 0;
  Time poll_at_ = os::never;
  Time poll_interval_ = 1'000'000;
  bool may_cancel_promises_ = true;
};

const Frame* frame_of(const ExecutorCore& core) noexcept {
  return Frame::find([&](const Frame& frame) { return frame.core == &core; });
}

void refuse_from_inside(const ExecutorCore& core, std::string_view call) {
  if (!is_inside(core)) return;
  std::string caller = "a task or callback";
  const Frame* frame = frame_of(core);
  if (frame != nullptr && frame->kind != Frame::Kind::callback && frame->subject != nullptr) {
    caller = (frame->kind == Frame::Kind::reply ? "the reply of " : "") +
             describe_task(name_of(*static_cast<const TaskBase*>(frame->subject)));
  }
  throw_deadlock("spool: deadlock: " + std::string(call) + " on executor '" + core.options().name +
                 "' from " + caller + " on " + describe_thread(os::thread_id()) +
                 " would wait for itself; call it from outside the executor, or wait for the "
                 "tasks themselves");
}

/// What a shutdown with Pending::cancel takes out of an executor, to end with no lock held.
class CancelledWork {
 public:
  explicit CancelledWork(ExecutorCore& core) noexcept : core_(core) {}

  void collect(Section& section) SPOOL_REQUIRES(executor_lock) {
    post_count_ = core_.queue.take_posts(posts_);
    core_.counts.waiting -= post_count_;
    for (Lane lane = lane_count; lane-- > 0;) {
      for (Job& job : core_.queue.jobs(lane)) {
        if (job.kind == Job::Kind::task) claim(static_cast<TaskBase&>(job), section);
        if (job.kind != Job::Kind::runnable) continue;
        if (Callback<> rest = static_cast<Runnable&>(job).on_cancelling(section)) {
          clean_ups_.push_back(std::move(rest));
        }
      }
    }
    for (TaskBase& task : core_.remote_tasks) claim(task, section);
    core_.share_composed_tasks(to_cancel_);
    for (const Worker& worker : core_.workers.all()) {
      for (TaskBase* task : worker.tasks)
        to_cancel_.push_back(TaskAccess::share<TaskHandle>(*task));
    }
  }

  /// Returns how many posted functions it has dropped.
  int end_waiting() noexcept {
    for (Callback<>& clean_up : clean_ups_) clean_up();
    clean_ups_.clear();
    while (TaskBase* task = claimed_.pop_front()) end_cancelled(*task);
    for (const Frame frame(Frame::Kind::task, nullptr, &core_); PostQueue & lane : posts_) {
      while (!lane.empty()) lane.pop();
    }
    return post_count_;
  }

  void cancel_running() {
    Canceller canceller;
    const Cancellation cancellation = cancelled_now(CancelReason::shutdown);
    for (const TaskHandle& task : to_cancel_) request_cancel(task, cancellation, canceller);
    const CancelToken posted = core_.shutdown_source().token();
    canceller.add(*Access::state(posted), cancellation);
    canceller.run();
  }

 private:
  void claim(TaskBase& task, Section& section) noexcept SPOOL_REQUIRES(executor_lock) {
    if (core_.claim(task, section)) claimed_.push_back(task);
  }

  ExecutorCore& core_;
  RunQueue::Posts posts_;
  int post_count_ = 0;
  List<TaskBase> claimed_;
  std::vector<Callback<>> clean_ups_;
  std::vector<TaskHandle> to_cancel_;
};

void close_executor(ExecutorCore& core, Pending pending) {
  CancelledWork cancelled(core);
  {
    Section section(core.lock);
    core.close(section);
    if (pending == Pending::cancel && !std::exchange(core.cancelling, true)) {
      ++core.counts.ending;  // Stands for the posted functions and the clean-ups.
      cancelled.collect(section);
      int dropped = 0;
      section.outside([&] { dropped = cancelled.end_waiting(); });
      core.counts.cancelled += dropped;
      --core.counts.ending;
    }
    core.notify_progress(section);
  }
  if (pending == Pending::cancel) cancelled.cancel_running();
}

void join_workers(ExecutorCore& core) {
  std::vector<os::Thread> threads;
  {
    // A worker may still be in a reply of another executor, which may need this thread to pump.
    Blocker blocker;
    const WaitList::Entry entry(core.idle_waiters, core.lock, blocker.thread().parker);
    blocker.until([&] {
      const Section section(core.lock);
      if (!core.workers.all_have_left()) return false;
      threads = core.workers.take_threads();
      return true;
    });
  }
  for (os::Thread& thread : threads) thread.join();
}

}  // namespace

bool is_inside(const ExecutorCore& core) noexcept {
  const Worker* worker = Worker::current();
  return (worker != nullptr && &worker->core == &core) || frame_of(core) != nullptr;
}

bool wait_idle(ExecutorCore& core, const Deadline& deadline) {
  refuse_from_inside(core, "wait_idle()");
  const Drain::Outcome outcome =
      Drain(core, deadline.is_never() ? Drain::Goal::idle : Drain::Goal::idle_in_time)
          .wait(deadline);
  if (outcome == Drain::Outcome::own_replies_left) {
    throw_deadlock("spool: deadlock: wait_idle() on executor '" + core.options().name +
                   "' needs replies to run on " + describe_thread(os::thread_id()) +
                   ", which is inside another reply; wait after that reply has returned");
  }
  return outcome != Drain::Outcome::timed_out && outcome != Drain::Outcome::exiting;
}

void shutdown(ExecutorCore& core, Pending pending) {
  refuse_from_inside(core, "shutdown()");
  close_executor(core, pending);
  const Drain::Outcome outcome = Drain(core, Drain::Goal::shutdown).wait({});
  // Otherwise the workers exit by themselves, once what is left has been done.
  if (outcome == Drain::Outcome::idle) join_workers(core);
}

void abandon(ExecutorCore& core) noexcept {
  is_inside(core) ? close_executor(core, Pending::run) : shutdown(core, Pending::run);
}

void AwaitingCancelCallback::set(const CancelCallback* callback) noexcept {
  Worker* worker = Worker::current();
  if (worker == nullptr) return;
  Section section(worker->core.lock);
  worker->awaited_callback = callback;
  worker->core.awaiting_cancellers += callback != nullptr ? 1 : -1;
  worker->core.notify_progress(section);
}

}  // namespace spool::detail
