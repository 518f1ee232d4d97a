#pragma once

#include <spool/task.hpp>

#include "core/cancel/canceller.hpp"
#include "core/dispatch/blocker.hpp"

// Acting on a task from outside its executor. The caller holds a handle.

namespace spool::detail {

/// Sets the flag of the task's token. False if it has ended or another canceller was first.
bool request_cancel(const TaskHandle& task, const Cancellation& cancellation, Canceller& canceller);

/// For the thread that is about to run the body. A canceller sets flags before it withdraws tasks,
/// and a worker can take the task in between.
bool cancelled_before_start(TaskBase& task) noexcept;

/// Ends a task whose flag is set, if it is waiting or remote. Runs user code.
void withdraw(TaskBase& task) noexcept;

/// A manual event that is set when the task settles.
Ref<Signal> settled_signal(TaskBase& task, TaskLife::Watcher watcher);

/// Task::wait. Throws DeadlockError.
bool await_outcome(TaskBase& task, const Deadline& deadline, Blocker& blocker);

/// The same for a caller that will go on to cancel and await the earlier links. If the task ends
/// before them, they are cancelled at once, since this thread may be inside one by then.
bool await_last_link(TaskBase& task, const Deadline& deadline, Blocker& blocker);

/// For a task that cannot end before the caller goes on. Waits for all that it waits for, directly
/// or not, and that can.
void await_free_sources(TaskBase& stuck, Blocker& blocker);

/// For a task that has ended. Waits for the earlier links of its chain, but not for one that waits
/// for the caller. With `cancel`, it cancels those that only the chain holds.
bool await_earlier_links(TaskBase& ended, const Deadline& deadline, Blocker& blocker, bool cancel);

}  // namespace spool::detail
