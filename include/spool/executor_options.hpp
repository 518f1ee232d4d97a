#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include <spool/detail/hook.hpp>
#include <spool/errors.hpp>
#include <spool/timeout.hpp>

namespace spool {

/// A wait that has made no progress for ExecutorOptions::stall_after, and may never end.
struct Stall {
  /// The TaskOptions::name of the task that holds things up. It may be empty.
  std::string task{};
  /// The name and system id of the thread that is stuck, such as one that has not run a reply.
  /// They may be empty and 0.
  std::string thread{};
  int thread_id = 0;
  /// One line that says who waits for what, and the way out.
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
  /// Any duration; `nanoseconds::max()` turns the reports off. A report may take twice as long.
  detail::Nanoseconds stall_after = std::chrono::seconds(5);
  /// Runs once for each stall, on the thread that is held up or on one of spool's, and perhaps on
  /// several at once. It should not wait for the executor. By default it writes to stderr.
  detail::Hook<const Stall&> on_stall{};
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
