#pragma once

#include <spool/detail/task_base.hpp>

#include "core/dispatch/thread_state.hpp"
#include "core/executor/section.hpp"
#include "core/sync/signal.hpp"
#include "core/task/task_extras.hpp"

namespace spool::detail {

/// How a task ends, whichever thread ends it: prepare() with no lock, then publish() under it.
class Ending {
 public:
  /// Who publishes it, and what that thread does next.
  enum class By {
    replying_worker,  ///< It runs the reply, which is therefore not queued.
    free_worker,      ///< It looks at the queue, so a continuation needs no other worker woken.
    other
  };

  explicit Ending(TaskBase& task) noexcept : task_(task), core_(*task.core) {}

  /// Destroys the body, and stops following the token and the time-out.
  void prepare(TaskState outcome) noexcept;
  /// Fixes the outcome, sends the reply and lets the waiters through. The caller has taken the task
  /// out of the counts. It leaves the lock only if there is user code to run or a signal to set.
  /// Afterwards the task may be gone, unless the caller is a worker that will run the reply.
  void publish(Section& section, By by = By::other) noexcept SPOOL_REQUIRES(executor_lock);

 private:
  void send_reply(Section& section, bool caller_runs_reply) noexcept SPOOL_REQUIRES(executor_lock);
  void finish_unlocked(TaskLife::Settled settled, By by) noexcept;

  TaskBase& task_;
  ExecutorCore& core_;
  TaskState outcome_ = TaskState::cancelled;

  // What is left for finish_unlocked().
  Membership* membership_ = nullptr;  // To leave, if there is no reply to do it.
  Ref<Signal> watchers_;
  Ref<ThreadState> to_alert_;
  bool undeliverable_ = false;  // The reply's thread has ended.
};

/// Ends a task that the caller has claimed. The caller keeps its executor alive.
void end_claimed(TaskBase& task, TaskState outcome) noexcept;
/// The same as cancelled, with CancelReason::shutdown unless its token gives a reason.
void end_cancelled(TaskBase& task) noexcept;

/// A task ends and settles under one hold of the lock. This waits out the moment between.
void let_settle(const TaskBase& task) noexcept;

/// In a catch block: keeps what the task's body or reply threw, and says what ending that means.
TaskState store_current_exception(TaskBase& task, StoredError& where) noexcept;
void store_failure(TaskBase& task, StoredError& where, std::exception_ptr error) noexcept;

}  // namespace spool::detail
