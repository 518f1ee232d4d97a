#pragma once

#include <spool/detail/task_base.hpp>

#include "core/dispatch/thread_state.hpp"
#include "core/group/task_member.hpp"
#include "core/sync/signal.hpp"

namespace spool::detail {

/// One task's end, in three steps: prepare(), with no lock; ExecutorCore::publish, under the lock;
/// and ExecutorCore::tidy_up, which leaves the lock only if publishing has left something here.
/// Once it is published, the task may be gone unless `orphaned` or `undeliverable` says otherwise.
class Ending {
 public:
  explicit Ending(TaskBase& ended) noexcept : task(ended) {}

  /// Destroys the body and stops following the token and the time-out.
  void prepare(TaskState its_outcome) noexcept;

  TaskBase& task;
  TaskState outcome = TaskState::cancelled;
  bool caller_runs_worker_reply = false;

  Ref<TaskMember> membership;  // To leave, if there is no reply to do it.
  Ref<Signal> watchers;        // To set.
  Ref<ThreadState> to_alert;
  bool orphaned = false;       // No handle is left.
  bool undeliverable = false;  // The reply's thread has ended.
};

}  // namespace spool::detail
