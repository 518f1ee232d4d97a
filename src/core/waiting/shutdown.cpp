#include "core/waiting/shutdown.hpp"

#include <vector>

#include "core/base/access.hpp"
#include "core/cancel/canceller.hpp"
#include "core/executor/ending.hpp"
#include "core/executor/executor_core.hpp"
#include "core/executor/task_control.hpp"
#include "core/waiting/drain.hpp"
#include "core/waiting/other_work.hpp"
#include "os/lifetime.hpp"

namespace spool::detail {
namespace {

constexpr BlockingCall shutdown_call{.name = "a shutdown", .closes = true};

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
    std::vector<const TaskHandle*> doomed;
    {
      const WaitGraph graph;
      for (const TaskHandle& task : to_cancel_) {
        TaskDriver* driver = TaskDriver::of(*TaskAccess::task(task));
        if (driver == nullptr || !driver->outlasts_shutdown()) doomed.push_back(&task);
      }
    }
    for (const TaskHandle* task : doomed) request_cancel(*task, cancellation, canceller);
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
  core.closing_source().cancel(CancelReason::shutdown);
}

void join_workers(ExecutorCore& core) {
  std::vector<os::Thread> threads;
  {
    // A worker may still be in a reply of another executor, which may need this thread to pump.
    Blocker blocker(shutdown_call);
    const Blocker::Awaiting awaiting(blocker, {.executor = &core, .idle = true});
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

void shutdown(ExecutorCore& core, Pending pending) {
  refuse_from_inside(core, "shutdown()");
  const bool had_finished = [&] {
    const Section section(core.lock);
    return core.finished();
  }();
  close_executor(core, pending);
  if (had_finished) return join_workers(core);  // With no work to wait for, it runs no mail.
  // Otherwise the workers exit by themselves, once what is left has been done.
  if (drain(core, DrainGoal::shutdown, shutdown_call) == Verdict::idle) join_workers(core);
}

void abandon(ExecutorCore& core, Pending pending) noexcept {
  if (!is_inside(core)) return shutdown(core, pending);
  close_executor(core, pending);
  const Worker* worker = Worker::current();
  if ((worker == nullptr || &worker->core != &core) && !os::is_exiting())
    await_other_work(core, shutdown_call);
}

}  // namespace spool::detail
