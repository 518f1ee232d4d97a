#pragma once

#include <atomic>
#include <cstddef>
#include <span>

#include <spool/detail/stepper.hpp>

#include "core/base/list.hpp"
#include "core/sync/lock.hpp"

namespace spool::detail {

/// In annotations, this stands for the lock of the process's WaitGraph.
struct SPOOL_CAPABILITY GraphLock {};
extern GraphLock graph_lock;

class TaskDriver;
class Wakeups;
class Worker;

/// Says that a composed task awaits another task. Its Link is in that one's list of dependents.
struct Dependency : Link {
  TaskDriver* dependent = nullptr;
  TaskBase* source SPOOL_GUARDED_BY(graph_lock) = nullptr;  // Null unless it is in the list.
  /// It is there only for searches. The dependent hears of the ending in another way, and stops
  /// waiting if it is cancelled.
  bool passive SPOOL_GUARDED_BY(graph_lock) = false;
  /// The last `source`, which outlasts the list. Null unless the whole of its chain is awaited.
  /// This and the next are written before it enters the list, and read by whoever takes it out.
  TaskBase* link = nullptr;
  /// The task that was asked for has ended, and `link` is an earlier one of its chain.
  bool upstream = false;
  /// A search has found that `source` keeps the dependent from being stuck.
  mutable bool decisive SPOOL_GUARDED_BY(graph_lock) = false;
};

/// What the runtime knows of whatever moves a composed task along. The task owns it, and a caller
/// holds a share of the task and no lock.
class TaskDriver : public Stepper {
 public:
  enum class Role : std::uint8_t {
    work,          ///< A coroutine, a bulk or a strand's task.
    continuation,  ///< Work only once its source has ended.
    cleanup,       ///< The continuation of a finally.
    all,
    any,
    promise
  };

  /// Null for a task that is not composed.
  static TaskDriver* of(const TaskBase& task) noexcept {
    return task.is(TaskBase::composed) ? static_cast<TaskDriver*>(task.stepper()) : nullptr;
  }

  /// The task's token has been cancelled. Ends the task if it has not started.
  virtual void withdraw() noexcept = 0;
  /// The same, and passes the cancellation on to whatever a started task awaits.
  virtual void on_cancel(Canceller& canceller) noexcept = 0;
  /// Cancels the earlier links of a chain that it waits for unshielded, itself or through other
  /// tasks, whoever else holds them.
  virtual void cancel_upstream(const Cancellation& cancellation, Canceller& canceller) noexcept
      SPOOL_REQUIRES(graph_lock) = 0;
  /// For a shutdown that cancels. True if the task is to be left to end after its source, which the
  /// shutdown ends.
  virtual bool outlasts_shutdown() noexcept SPOOL_REQUIRES(graph_lock) = 0;
  virtual void on_priority_changed() noexcept = 0;
  /// Every dependent hears this before any hears on_source_ended(), which may end other tasks.
  virtual void note_ending(const Dependency& /*dependency*/, TaskState /*outcome*/) noexcept {}
  /// The source of `dependency` has ended. `idle_on` is an executor whose queue the calling worker
  /// is about to look at, so that no other need be woken for it.
  virtual void on_source_ended(const Dependency& dependency, TaskState outcome,
                               const ExecutorCore* idle_on) noexcept = 0;
  /// In place of both, under the lock of the executor in which the source has succeeded. False,
  /// with nothing done, unless all that follows is to queue a step there.
  virtual bool queue_after(const Dependency& dependency, Wakeups& wakeups, bool wake) noexcept
      SPOOL_REQUIRES(graph_lock, executor_lock) = 0;
  /// The task is being ended before its first step.
  virtual void on_withdrawn() noexcept = 0;
  /// For a task with `has_upstream` that is ending, and whose body has been destroyed.
  virtual void leave_chain_behind() noexcept = 0;
  /// For a task that has ended: the nearest earlier link of its chain that has not, or null. With
  /// `cancel`, it cancels that link if only the chain holds it.
  virtual TaskBase* earlier_link(bool cancel) noexcept = 0;
  /// For a worker that is about to wait for the task: runs its next step, or the job ahead of
  /// that on its strand. False if that is not in the worker's queue.
  virtual bool help(Worker& worker) noexcept = 0;

  /// It is the continuation of a then or a finally.
  bool has_source() const noexcept { return role == Role::continuation || role == Role::cleanup; }
  /// A when_all must outlast its inputs.
  bool can_be_withdrawn() const noexcept { return role != Role::all && outlasted.load() == 0; }
  /// Whether the first of its sources to end is enough.
  bool needs_one_source() const noexcept { return role == Role::any && outlasted.load() == 0; }

  TaskBase& task;
  const Role role;
  List<Dependency> dependents SPOOL_GUARDED_BY(graph_lock);
  std::span<Dependency> sources SPOOL_GUARDED_BY(graph_lock);
  /// The strand that its next step needs, if any.
  const void* needed_strand SPOOL_GUARDED_BY(graph_lock) = nullptr;
  /// A worker has looked for jobs to run among its sources.
  bool has_helper SPOOL_GUARDED_BY(graph_lock) = false;
  enum class Queued : std::uint8_t { no, on_executor, on_strand };
  /// Where its next step is, in the task's own executor, whose lock guards this.
  Queued queued SPOOL_GUARDED_BY(executor_lock) = Queued::no;
  /// The id of the thread whose mailbox holds its next step, or 0.
  std::atomic<int> mailed_to{0};
  /// For a when_any that an await has cancelled: the inputs that must end before it does.
  std::atomic<int> outlasted{0};
  /// It is in an `until` with no time-out, for something other than a task.
  std::atomic<bool> awaits_signal{false};
  /// It is in a `delay`, or in an `until` with a time-out.
  std::atomic<bool> awaits_time{false};
  /// It is ending before an earlier link of its chain. Only the thread that ends it uses this.
  bool has_upstream = false;
  /// A thread that waits for the chain may be inside an earlier link, and then cannot cancel that.
  /// So it adds to the first and reads the second, and leave_chain_behind() does the reverse.
  std::atomic<int> chain_waiters{0};
  std::atomic<bool> left_chain{false};

 protected:
  TaskDriver(TaskBase& its_task, Role its_role) noexcept : task(its_task), role(its_role) {}
};

/// An open promise has no body, and may never be set.
inline bool is_promise(const TaskBase& task) noexcept {
  const TaskDriver* driver = TaskDriver::of(task);
  return driver != nullptr && driver->role == TaskDriver::Role::promise;
}

}  // namespace spool::detail
