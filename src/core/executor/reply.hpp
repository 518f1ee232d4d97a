#pragma once

#include <spool/detail/task_base.hpp>

#include "core/dispatch/blocker.hpp"

namespace spool::detail {

/// Runs a task's reply, or only destroys it, and gives up the reply's share of the task. True if it
/// ran. The caller must then tell the executor, which stays alive until it has.
bool finish_reply(TaskBase& task, bool run) noexcept;

/// Waits until an ended task's reply has run or been dropped, and reports a stall. False if that
/// would never be: the reply is for this thread and `blocker` would not run it, or it is for
/// another and the process is exiting.
bool await_reply(TaskBase& task, Blocker& blocker, bool runs_queued_replies);

}  // namespace spool::detail
