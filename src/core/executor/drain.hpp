#pragma once

#include <spool/enums.hpp>

#include "core/executor/worker.hpp"
#include "core/time/clock.hpp"

// Waiting for an executor to be idle, and shutting it down. The caller keeps the core alive.

namespace spool::detail {

/// Whether the executor cannot become idle before the calling code returns.
bool is_inside(const ExecutorCore& core) noexcept;

/// Executor::wait_idle and Executor::shutdown. They throw DeadlockError.
bool wait_idle(ExecutorCore& core, const Deadline& deadline);
void shutdown(ExecutorCore& core, Pending pending);
/// The destructor's shutdown, which does not wait where that would be a deadlock.
void abandon(ExecutorCore& core) noexcept;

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
