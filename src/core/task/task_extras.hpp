#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <string>

#include <spool/detail/remote_task.hpp>
#include <spool/detail/task_base.hpp>

#include "core/cancel/cancel_state.hpp"
#include "core/sync/signal.hpp"

namespace spool::detail {

class GroupState;
class TaskMember;
class ThreadState;

/// What a task needs only if it has options, fails, is cancelled, or is slept on.
/// Its Link is in the executor's list of undelivered replies.
struct TaskExtras : Link {
  ~TaskExtras();

  // From TaskOptions. Fixed before the task is queued.
  std::string name;
  Ref<ThreadState> reply_thread;  // Null if the reply goes to a worker, or there is none.
  std::optional<std::weak_ptr<const void>> reply_while;
  CancelToken outer_token;
  const GroupState* group = nullptr;  // Only to compare.

  // Taken by whoever has the task's last step: its ender, or its reply's thread.
  Ref<TaskMember> membership;
  std::shared_ptr<RemoteOwner> remote_owner;

  std::atomic<CancelState*> cancel_state{nullptr};  // One reference.
  std::exception_ptr error;                         // Published by TaskBase::shown.
  std::exception_ptr reply_error;                   // Published by TaskBase::replied.

  Latch settled;  // Never opened: TaskLife decides who sets its signal.
  Latch replied;
  Latch worker_released;
};

/// Makes them if need be. Any thread may call it.
TaskExtras& extras_of(TaskBase& task);

inline TaskExtras* extras_if_any(const TaskBase& task) noexcept { return task.extras.load(); }

/// Null unless the task was submitted with options that need storing.
inline TaskExtras* options_of(const TaskBase& task) noexcept {
  return task.is(TaskBase::has_options) ? extras_if_any(task) : nullptr;
}

/// Makes it if need be. Any thread may call it.
CancelState& cancel_state_of(TaskBase& task);

/// Null unless the task has been asked to cancel.
const Cancellation* cancellation_of(const TaskBase& task) noexcept;

/// TaskOptions::name.
std::string name_of(const TaskBase& task);
/// Such as "task 'export'".
std::string describe_task(const std::string& name);

}  // namespace spool::detail
