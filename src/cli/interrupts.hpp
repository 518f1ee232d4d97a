#pragma once

#include <atomic>

#include <spool/spool.hpp>

#include "os/signals.hpp"

namespace spool::cli {

/// Turns SIGINT and SIGTERM into a cancellation. If the run has not ended soon after, because a
/// write is stuck on a reader that does not read, it ends the process; the workers end with it.
class Interrupts {
 public:
  /// Make it on the main thread, which is the only one that does not block these signals already.
  /// `executor` must have a worker free for it.
  explicit Interrupts(Executor& executor);

  CancelToken token() const { return source_.token(); }
  /// 130 or 143 once a signal has come, and 0 before.
  int exit_status() const { return exit_status_; }

 private:
  void on_signal();

  os::StopSignals signals_;
  CancelSource source_;
  std::atomic<int> exit_status_ = 0;
  Timer forced_exit_;
  Wait wait_;  // Last, so that its callback has ended before the rest is destroyed.
};

}  // namespace spool::cli
