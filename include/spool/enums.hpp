#pragma once

#include <string_view>

namespace spool {

/// Four strict lanes, each first in, first out. Nothing is pre-empted, and `low` can starve.
enum class Priority { low, normal, high, critical };

/// How a task's reply is delivered.
enum class Dispatch {
  /// On the reply thread, when it pumps. The worker is free at once.
  queued,
  /// On the reply thread, when it pumps or blocks in any call of spool. The worker is held until
  /// the reply returns, which bounds the results that wait for delivery.
  synchronize,
  /// On a worker.
  worker
};

enum class TaskState { queued, running, succeeded, failed, cancelled };

enum class CancelReason { user, timeout, shutdown, group, superseded };

/// What becomes of unfinished work.
enum class Pending { run, cancel };

enum class WaitResult { signalled, timed_out };

/// The value as it is spelled above. The text is static and ends in a NUL.
std::string_view to_string(Priority priority) noexcept;
std::string_view to_string(TaskState state) noexcept;
std::string_view to_string(CancelReason reason) noexcept;
std::string_view to_string(WaitResult result) noexcept;

}  // namespace spool
