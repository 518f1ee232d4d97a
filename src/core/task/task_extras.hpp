#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <string>

#include <spool/detail/remote_task.hpp>
#include <spool/detail/task_base.hpp>
#include <spool/errors.hpp>

#include "core/cancel/cancel_state.hpp"
#include "core/dispatch/thread_state.hpp"
#include "core/sync/signal.hpp"
#include "core/task/membership.hpp"
#include "core/task/task_driver.hpp"
#include "core/trace/trace.hpp"

namespace spool::detail {

/// What a body or a reply threw. The thread that ran that writes it, once.
class StoredError {
 public:
  /// For a Cancelled, which is no failure.
  void set_cancellation(std::exception_ptr error) noexcept { error_ = std::move(error); }
  void set_failure(std::exception_ptr error) noexcept {
    error_ = std::move(error);
    unobserved_.store(true, std::memory_order_relaxed);
  }

  /// For the user, who has then seen it.
  const std::exception_ptr& observe() const noexcept {
    // Relaxed: only the last owner reads it, and TaskLife orders all owners before that one.
    unobserved_.store(false, std::memory_order_relaxed);
    return error_;
  }
  bool is_unobserved() const noexcept { return unobserved_.load(std::memory_order_relaxed); }

 private:
  std::exception_ptr error_;
  mutable std::atomic<bool> unobserved_{false};
};

/// An entry in the process's list of the tasks that have failed and still exist.
struct FailedTask : Link {
  const TaskExtras* extras = nullptr;
};

/// What a task needs only if it has options, fails, is cancelled, or is waited for.
/// Its Link is in the executor's list of undelivered replies.
struct TaskExtras : Link {
  ~TaskExtras();

  // From TaskOptions. Fixed before the task is queued.
  std::string name;
  Ref<ThreadState> reply_thread;  // Null if the reply goes to a worker, or there is none.
  std::optional<std::weak_ptr<const void>> reply_while;
  CancelToken outer_token;
  const void* group_address = nullptr;  // For the layers that do not know groups.
  /// A join has these two only for its continuations, and is no member.
  Ref<GroupState> group;
  std::uint64_t group_serial = 0;
  int late_generation = 0;      // See GroupState::late_generation().
  bool inherits_group = false;  // It is a member because its source is.

  // Taken by the thread that does the task's last step: its ending, or else its reply.
  Membership* membership = nullptr;
  std::shared_ptr<RemoteOwner> remote_owner;

  std::atomic<CancelState*> cancel_state{nullptr};  // One reference.
  StoredError error;                                // Published by TaskPhase::end.
  StoredError reply_error;                          // Published by TaskBase::replied.
  /// The executor's, kept from the first failure on, since the task may outlive the executor.
  std::shared_ptr<const ErrorHandler> on_unobserved;
  std::unique_ptr<FailedTask> failed;

  List<Dependency> dependents SPOOL_GUARDED_BY(graph_lock);  // Unless the task is composed.
  std::atomic<int> upstream_pins{0};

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

/// Sets one of the task's errors. If that is still unread when the process exits, it is printed.
void record_failure(TaskExtras& task, StoredError& where, std::exception_ptr error) noexcept;

/// Makes it if need be. Any thread may call it.
CancelState& cancel_state_of(TaskBase& task);

/// Null unless the task has been asked to cancel.
const Cancellation* cancellation_of(const TaskBase& task) noexcept;
/// For a task that has ended as cancelled.
Cancellation why_cancelled(const TaskBase& task);

/// TaskOptions::name.
std::string name_of(const TaskBase& task);
/// Such as "task 'export'".
std::string describe_task(const std::string& name);

/// A slice of the trace in which the calling thread works for this task.
inline TraceSlice trace_slice(const char* kind, const TaskBase& task) noexcept {
  return tracing() ? TraceSlice(kind, name_of(task), &task) : TraceSlice(kind);
}

}  // namespace spool::detail
