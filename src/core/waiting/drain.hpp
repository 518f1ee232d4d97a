#pragma once

#include <string_view>

#include "core/dispatch/stall_watch.hpp"
#include "core/executor/worker.hpp"
#include "core/waiting/verdict.hpp"

// Waiting for an executor to be idle. The caller keeps the core alive.

namespace spool::detail {

/// Whether the executor cannot become idle before the calling code returns.
bool is_inside(const ExecutorCore& core) noexcept;

/// Throws DeadlockError if so.
void refuse_from_inside(const ExecutorCore& core, std::string_view call);

/// Verdict::wait at the deadline, and never Verdict::cancel_promises.
Verdict drain(ExecutorCore& core, DrainGoal goal, BlockingCall call, const Deadline& deadline = {});
/// Executor::wait_idle. Throws DeadlockError.
bool wait_idle(ExecutorCore& core, const Deadline& deadline);

/// Says, for a scope, that this worker cannot go on until a cancel callback on another thread has
/// returned. If that callback waits for idle, it then does not wait for this worker.
class AwaitingCancelCallback {
 public:
  explicit AwaitingCancelCallback(const CancelCallback& callback) noexcept { set(&callback); }
  AwaitingCancelCallback(const AwaitingCancelCallback&) = delete;
  AwaitingCancelCallback& operator=(const AwaitingCancelCallback&) = delete;
  ~AwaitingCancelCallback() { set(nullptr); }

 private:
  static void set(const CancelCallback* callback) noexcept;
};

}  // namespace spool::detail
