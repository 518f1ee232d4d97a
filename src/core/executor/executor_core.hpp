#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include <spool/executor.hpp>

#include "core/executor/helpers.hpp"
#include "core/executor/section.hpp"
#include "core/executor/starvation.hpp"
#include "core/executor/worker_set.hpp"
#include "core/queue/run_queue.hpp"
#include "core/queue/submitter_queue.hpp"
#include "core/task/task_extras.hpp"

namespace spool::detail {

/// An executor's work, counted. Each unfinished task or callback is in exactly one of the first
/// seven counts, and moves between them under one hold of the lock. So "idle" is exact.
struct WorkCounts {
  int waiting = 0;    ///< Tasks, posted and remote ones too. The capacity bounds these...
  int reserved = 0;   ///< ...together with these.
  int callbacks = 0;  ///< Queued runs of waits, timers and work.
  int running = 0;
  int ending = 0;   ///< A thread is running user code to end them.
  int steps = 0;    ///< Queued and running steps of composed tasks, which are counted besides.
  int dormant = 0;  ///< Composed tasks that wait for no worker, and visitors.

  std::uint32_t replies_sent = 0;  ///< Wraps.
  std::int64_t succeeded = 0;
  int worker_replies = 0;       ///< The pending replies that have Dispatch::worker.
  int remote_waiting = 0;       ///< Those of `waiting` that need no worker.
  int startable_callbacks = 0;  ///< Those of `callbacks` that wait for nothing but a worker.
  std::int64_t failed = 0;
  std::int64_t cancelled = 0;
  std::int64_t rejected = 0;
  std::uint32_t bulk_slices = 0;  ///< Wraps. It shows that a bulk is advancing.

  int active() const noexcept {
    SPOOL_ASSERT((waiting | reserved | callbacks | running | ending | steps | dormant) >= 0);
    return waiting + reserved + callbacks + running + ending + steps;
  }
  int unfinished() const noexcept { return active() + dormant; }
  void add_outcome(TaskState outcome) noexcept {
    ++(outcome == TaskState::succeeded ? succeeded
       : outcome == TaskState::failed  ? failed
                                       : cancelled);
  }
};

/// A coroutine of another executor that has moved here, and that a shutdown must wait for.
struct Visitor : Link {
  TaskBase* task;
};

/// An executor's state, under one short lock, and the ways in which work enters it. Worker runs the
/// work, Ending ends a task, and core/waiting waits for idle and shuts down.
///
/// Each worker holds a reference, and exits only when the executor is closed and idle. So whatever
/// is counted as unfinished, a pending reply too, keeps the core alive with no reference of its
/// own.
class ExecutorCore final : public Counted, public Link {
 public:
  /// Checks the options.
  static Ref<ExecutorCore> make(ExecutorOptions options);
  ExecutorCore(ExecutorOptions options, int slots);
  /// If it throws, some may have started.
  void start_workers();

  /// Null once the task has settled and its reply is done, when the executor may be gone.
  static Ref<ExecutorCore> of(const TaskBase& task) noexcept;
  /// Null only if the executor has gone.
  static Ref<ExecutorCore> of_even_finished(const TaskBase& task) noexcept;
  /// Null if that thread has made none that is still open.
  static Ref<ExecutorCore> newest_made_on(const ThreadState& thread) noexcept;
  /// For the thread that does a task's last step. The task's stamp is free by then, and takes this
  /// executor's number, since another executor may later have its address.
  void mark_finished(TaskBase& task) const noexcept { task.stamp = serial_; }

  const ExecutorOptions& options() const noexcept { return options_; }
  /// Null for the default.
  const std::shared_ptr<const ErrorHandler>& on_unobserved() const noexcept {
    return on_unobserved_;
  }
  int slots() const noexcept { return slots_; }
  const CancelSource& shutdown_source() const noexcept { return shutdown_source_; }
  /// Cancelled by any shutdown, once the executor is closed.
  const CancelSource& closing_source() const noexcept { return closing_source_; }
  /// The thread that made the executor, to which replies go by default.
  ThreadState& home() const noexcept { return *home_; }
  /// Null if the reply goes to a worker.
  ThreadState* reply_thread_of(const TaskBase& task) const noexcept;
  ExecutorStats stats();

  // Submitting. These throw QueueFull or ShutDown.
  void post(Callback<>&& function, Lane lane);
  /// For a task with no options, when there is no capacity to check.
  void submit(TaskBase& task, Lane lane);
  /// For a composed task with no options, which needs no room. It gets the lane of `model`, which
  /// is itself or another task of this executor.
  void submit_uncharged(TaskBase& task, const TaskBase& model);
  Reserved reserve(Admission admission, Lane lane, bool remote, const CancelToken& token);
  bool try_reserve_uncharged() noexcept;
  void unreserve(Reserved reserved) noexcept;
  void submit_reserved(TaskBase& task, Reserved reserved) noexcept;
  /// Whether a function may be posted now. If not, the caller unlocks and calls refuse().
  bool admits_post() noexcept SPOOL_REQUIRES(executor_lock) {
    if (!closed() && has_room(false)) [[likely]]
      return true;
    ++counts.rejected;
    return false;
  }
  [[noreturn]] void refuse() const;
  /// False if the executor has finished.
  [[nodiscard]] bool add_visitor(Visitor& visitor) noexcept;
  void remove_visitor(Visitor& visitor) noexcept;
  /// Adds a handle to each composed task and visitor.
  void share_composed_tasks(std::vector<TaskHandle>& tasks) const SPOOL_REQUIRES(executor_lock);

  // A task that has not started.
  bool move_to_lane(TaskBase& task, Lane lane) noexcept;
  Lane lane_of(const TaskBase& task) noexcept;
  /// For a remote or composed task. False if it has been claimed.
  bool start_elsewhere(TaskBase& task, Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  /// Makes the caller the one to end a waiting or remote task, through an Ending.
  [[nodiscard]] bool claim(TaskBase& task) noexcept {
    Section section(lock);
    return claim(task, section);
  }
  [[nodiscard]] bool claim(TaskBase& task, Section& section, bool even_if_running = false) noexcept
      SPOOL_REQUIRES(executor_lock);

  void enqueue(Job& job, Wakeups& wakeups) noexcept SPOOL_REQUIRES(executor_lock) {
    queue.push(job);
    workers.wake_one(wakeups);
  }
  void begin_job(Section& section) noexcept SPOOL_REQUIRES(executor_lock) {
    workers.begin_job();
    if (!queue.empty()) workers.wake_one(section);
    offer_slot(section);
  }
  void end_job(Section& section) noexcept SPOOL_REQUIRES(executor_lock) {
    workers.end_job();
    offer_room(section);
    note_rest(section);
  }
  /// Call it whenever a free slot may have been left with no thread.
  void offer_slot(Wakeups& wakeups) noexcept SPOOL_REQUIRES(executor_lock) {
    if (!helpers.empty()) helpers.call_one(wakeups);
  }
  /// Call it whenever a composed task's step has been queued, here or on a strand.
  void note_step(Wakeups& wakeups) noexcept SPOOL_REQUIRES(executor_lock) {
    if (!helpers.empty()) helpers.note_step(wakeups);
    note_rest(wakeups);
  }
  /// Call it after any change that may leave all the work stuck on open promises.
  void note_rest(Wakeups& wakeups) noexcept SPOOL_REQUIRES(executor_lock) {
    if (!idle_waiters.empty() && is_at_rest() && has_composed() && may_be_stuck()) {
      idle_waiters.notify(wakeups);
    }
  }
  /// No worker is running a job, or is on its way to one.
  bool is_at_rest() const noexcept SPOOL_REQUIRES(executor_lock) {
    return workers.none_busy() && (queue.empty() || workers.all_blocked());
  }
  /// False if there is nothing to be stuck on, so that no search is needed.
  bool may_be_stuck() const noexcept { return WaitGraph::promises.load() > 0 || exiting.load(); }
  bool has_composed() const noexcept SPOOL_REQUIRES(executor_lock) {
    return !composed_tasks.empty() || !visitors.empty();
  }
  /// Call it whenever a task has stopped waiting, or a slot has come free.
  void offer_room(Section& section) noexcept SPOOL_REQUIRES(executor_lock) {
    if (!submitters_.empty()) grant_room(section);
  }
  /// Call it whenever counts.unfinished() or replies_pending() has fallen.
  void notify_progress(Section& section) noexcept SPOOL_REQUIRES(executor_lock) {
    counts.active() == 0 || progress_watchers > 0 ? notify_nearly_idle(section)
                                                  : note_rest(section);
  }

  void reply_done(Section& section) noexcept SPOOL_REQUIRES(executor_lock) {
    replies_done_.fetch_add(1);
    notify_progress(section);
  }
  /// Needs no lock, since this cannot be the change that makes the executor idle.
  void reply_done_with_more_pending() noexcept { replies_done_.fetch_add(1); }
  std::uint32_t replies_done() const noexcept { return replies_done_.load(); }
  int replies_pending() const noexcept SPOOL_REQUIRES(executor_lock) {
    return static_cast<int>(counts.replies_sent - replies_done());
  }

  /// Refuses new work from here on, and the submitters that are blocked.
  void close(Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  bool closed() const noexcept { return closed_.load(); }
  /// Closed and idle. It stays so, and the workers exit.
  bool finished() const noexcept SPOOL_REQUIRES(executor_lock) { return closed() && is_idle(); }
  bool is_idle() const noexcept SPOOL_REQUIRES(executor_lock) {
    return counts.unfinished() == 0 && replies_pending() == 0;
  }

 private:
  class BlockedSubmission;

  void dispose() noexcept override;
  int slots_for_tasks() const noexcept SPOOL_REQUIRES(executor_lock);
  bool has_room(bool remote) const noexcept SPOOL_REQUIRES(executor_lock);
  void grant_room(Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  void stop_waiting(const TaskBase& task, Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  /// False if the task is cancelled already. The caller must then end it.
  [[nodiscard]] bool accept(TaskBase& task, bool dormant, Section& section) noexcept
      SPOOL_REQUIRES(executor_lock);
  void end_reservation(Reserved reserved) noexcept SPOOL_REQUIRES(executor_lock);
  void notify_nearly_idle(Section& section) noexcept SPOOL_REQUIRES(executor_lock);

  // Read often, and written once or never.
  const ExecutorOptions options_;
  const std::shared_ptr<const ErrorHandler> on_unobserved_;
  const int slots_;
  std::uint64_t serial_ = 0;
  const Ref<ThreadState> home_;
  const CancelSource shutdown_source_;
  const CancelSource closing_source_;
  std::atomic<bool> closed_{false};  // Written under the lock.

 public:
  /// The process is exiting, so nothing waits for another thread to run a reply. Written under the
  /// lock, and both lists of waiters are then notified.
  std::atomic<bool> exiting{false};

  alignas(64) Lock lock{LockRank::executor};
  WorkCounts counts SPOOL_GUARDED_BY(executor_lock);
  /// Waits that may end before it is idle: of workers for a cancel callback, and OtherWork.
  int progress_watchers SPOOL_GUARDED_BY(executor_lock) = 0;
  /// It has been shut down with Pending::cancel.
  bool cancelling SPOOL_GUARDED_BY(executor_lock) = false;
  WorkerSet workers SPOOL_GUARDED_BY(executor_lock);
  RunQueue queue SPOOL_GUARDED_BY(executor_lock);
  List<TaskBase> remote_tasks SPOOL_GUARDED_BY(executor_lock);
  List<TaskBase> composed_tasks SPOOL_GUARDED_BY(executor_lock);
  List<Visitor> visitors SPOOL_GUARDED_BY(executor_lock);
  /// The pending replies that have options or a failure, for a report to name.
  List<TaskExtras> undelivered SPOOL_GUARDED_BY(executor_lock);
  WaitList idle_waiters;
  WaitList exit_waiters;
  Helpers helpers{*this};
  StarvationWatch starvation{*this};

 private:
  SubmitterQueue submitters_ SPOOL_GUARDED_BY(executor_lock);
  /// The thread that was granted room and has not yet used it. The next must wait for that, or its
  /// task could overtake one of a higher priority.
  const Parker* turn_ SPOOL_GUARDED_BY(executor_lock) = nullptr;

  alignas(64) std::atomic<std::uint32_t> replies_done_{0};  // Wraps.
};

}  // namespace spool::detail
