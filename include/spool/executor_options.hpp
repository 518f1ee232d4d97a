#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include <spool/errors.hpp>
#include <spool/timeout.hpp>

namespace spool {

/// A reply that has kept a worker or a wait held up for ExecutorOptions::stall_after.
struct Stall {
  /// TaskOptions::name, which may be empty.
  std::string task{};
  /// The name and system id of the thread that has not run the reply.
  std::string thread{};
  int thread_id = 0;
  /// One line that says all this, who is held up, and the way out.
  std::string message{};
};

struct ExecutorOptions {
  /// 0 is usable_cpus().
  int workers = 0;
  /// The most tasks that may wait for a worker. Running ones do not count, nor do the callbacks of
  /// waits, timers and work. By default there is no bound.
  std::optional<int> queue_capacity{};
  /// For messages, and the start of its threads' names.
  std::string name = "spool";
  /// The most threads that may be added to stand in for blocked workers.
  int max_spares = 256;
  /// Any duration.
  detail::Nanoseconds stall_after = std::chrono::seconds(5);
  /// Runs on the thread that is held up, once for each stall. By default it writes the message to
  /// stderr.
  std::function<void(const Stall&)> on_stall{};
  /// For exceptions from post and from the callbacks of waits, timers and work. By default the one
  /// given to set_error_handler.
  ErrorHandler on_error{};
  /// For what a task's body or reply threw, if nobody has read it with get(), take() or snapshot()
  /// when the task's last handle goes. It runs on the thread that drops that handle, perhaps after
  /// the executor has gone. Cancelled is never reported. By default it writes a line to stderr.
  ErrorHandler on_unobserved{};
  /// Whether the workers block asynchronous signals. A child that a task makes with fork() does not
  /// inherit that. One made with system(), popen() or posix_spawn() does, so set this false then.
  bool block_signals = true;
  /// The bytes of stack for each worker. 0 is the system's default.
  std::size_t stack_size = 0;
};

/// How many CPUs this process can keep busy: its affinity mask, capped by its cgroup's CPU quota
/// rounded up. At least 1.
int usable_cpus();

}  // namespace spool
