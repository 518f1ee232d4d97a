#include "core/waiting/drain.hpp"

#include <optional>
#include <string>

#include "core/cancel/canceller.hpp"
#include "core/dispatch/frame.hpp"
#include "core/executor/executor_core.hpp"
#include "core/waiting/open_promises.hpp"

namespace spool::detail {
namespace {

/// One thread's wait for an executor to be idle. It looks again whenever it is told of a change, by
/// the executor or by the wait graph.
class Drain final : GraphWatcher {
 public:
  Drain(ExecutorCore& core, DrainGoal goal, BlockingCall call)
      : core_(core), goal_(goal), blocker_(call, {.owner = &core}) {}
  ~Drain() {
    if (watches_graph_) WaitGraph().watchers().remove(*this);
  }

  Verdict wait(const Deadline& deadline) {
    const Verdict verdict = wait_for_work(deadline);
    // The last tasks may have posted functions here, and those may submit more.
    return verdict != Verdict::wait && blocker_.serve_sent() ? wait_for_work(deadline) : verdict;
  }

 private:
  Verdict wait_for_work(const Deadline& deadline) {
    if (const Section section(core_.lock); core_.is_idle()) return Verdict::idle;
    Canceller::finish_enclosing();
    const WaitList::Entry entry(core_.idle_waiters, core_.lock, blocker_.thread().parker);
    const Blocker::Awaiting awaiting(blocker_, {.executor = &core_, .idle = true});
    Verdict verdict = Verdict::wait;
    blocker_.until([&] { return (verdict = decide()) != Verdict::wait; }, deadline);
    return verdict;
  }

  Verdict decide() {
    for (;;) {
      const Verdict verdict = judge(read_backlog(), goal_);
      if (verdict != Verdict::cancel_promises) return verdict;
      PromiseSweep sweep = cancel_open_promises(core_);
      if (sweep.look_again) continue;
      if (core_.exiting.load()) return Verdict::exiting;
      if (!sweep.busy_owner || sweep.busy_owner == owner_) return Verdict::wait;
      owner_entry_.reset();
      owner_ = std::move(sweep.busy_owner);
      owner_entry_.emplace(owner_->idle_waiters, owner_->lock, blocker_.thread().parker);
    }
  }

  Backlog read_backlog() {
    if (const Section section(core_.lock); !core_.has_composed() || !core_.workers.none_busy()) {
      return count(false);
    }
    const WaitGraph graph;
    if (!std::exchange(watches_graph_, true)) graph.watchers().push_back(*this);
    const Section section(core_.lock);
    graph_matters_ = core_.has_composed() && core_.workers.none_busy();
    if (!graph_matters_ || !core_.may_be_stuck()) return count(false);
    return count(goal_ == DrainGoal::shutdown || core_.exiting.load()
                     ? is_stuck_on_promises(core_, graph)
                     : only_promises_are_left(core_, graph));
  }

  Backlog count(bool only_promises) noexcept SPOOL_REQUIRES(executor_lock) {
    Backlog backlog{.unfinished = core_.counts.unfinished(),
                    .only_promises = only_promises,
                    .replies = core_.replies_pending(),
                    .worker_replies = core_.counts.worker_replies,
                    .defers_replies = blocker_.defers_replies(),
                    .exiting = core_.exiting.load()};
    if (core_.progress_watchers > 0) {
      for (const Worker& worker : core_.workers.all()) {
        if (is_running_here(worker.awaited_callback)) backlog.behind_caller += worker.running;
      }
    }
    const bool only_replies = only_promises || backlog.unfinished == backlog.behind_caller;
    if (only_replies && (backlog.defers_replies || backlog.exiting)) {
      backlog.own_replies = blocker_.thread().mailbox.count_replies_of(&core_);
    }
    return backlog;
  }

  // A worker that has yet to wake still names a callback that has returned.
  bool is_running_here(const CancelCallback* callback) const noexcept {
    return callback != nullptr && callback->runner == &blocker_.thread() &&
           !callback->returned.is_open();
  }

  // Composed tasks can come to wait for a promise with no change to this executor's counts, as when
  // a task of another executor ends.
  void on_change(const TaskDriver* /*dependent*/, Wakeups& wakeups) noexcept override
      SPOOL_REQUIRES(graph_lock) {
    if (graph_matters_ && core_.may_be_stuck()) blocker_.thread().parker.notify(wakeups);
  }

  ExecutorCore& core_;
  const DrainGoal goal_;
  Blocker blocker_;
  bool watches_graph_ = false;
  bool graph_matters_ SPOOL_GUARDED_BY(graph_lock) = false;
  /// Another executor, which may yet set a promise that a shutdown waits for.
  Ref<ExecutorCore> owner_;
  std::optional<WaitList::Entry> owner_entry_;
};

const Frame* frame_of(const ExecutorCore& core) noexcept {
  return Frame::find([&](const Frame& frame) { return frame.core == &core; });
}

}  // namespace

bool is_inside(const ExecutorCore& core) noexcept {
  const Worker* worker = Worker::current();
  return (worker != nullptr && &worker->core == &core) || frame_of(core) != nullptr;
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

Verdict drain(ExecutorCore& core, DrainGoal goal, BlockingCall call, const Deadline& deadline) {
  return Drain(core, goal, call).wait(deadline);
}

bool wait_idle(ExecutorCore& core, const Deadline& deadline) {
  refuse_from_inside(core, "wait_idle()");
  const DrainGoal goal = deadline.is_never() ? DrainGoal::idle : DrainGoal::idle_in_time;
  const Verdict verdict = drain(core, goal, {.name = "wait_idle()", .drains = true}, deadline);
  if (verdict == Verdict::own_replies_left) {
    throw_deadlock("spool: deadlock: wait_idle() on executor '" + core.options().name +
                   "' needs replies to run on " + describe_thread(os::thread_id()) +
                   ", which is inside another reply; wait after that reply has returned");
  }
  return verdict != Verdict::wait && verdict != Verdict::exiting;
}

void AwaitingCancelCallback::set(const CancelCallback* callback) noexcept {
  Worker* worker = Worker::current();
  if (worker == nullptr) return;
  Section section(worker->core.lock);
  worker->awaited_callback = callback;
  worker->core.progress_watchers += callback != nullptr ? 1 : -1;
  worker->core.notify_progress(section);
}

}  // namespace spool::detail
