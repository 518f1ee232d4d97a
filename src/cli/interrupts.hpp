#pragma once

#include <atomic>

#include <spool/spool.hpp>

namespace spool::cli {

/// Turns SIGINT and SIGTERM into a cancellation. If the run has not wound up soon after, because a
/// write is stuck on a reader that does not read, it ends the process; the workers end with it.
class Interrupts {
 public:
  /// Make it on the main thread, which is the only one that does not block these signals already.
  /// `executor` must have a worker free for it.
  explicit Interrupts(Executor& executor);
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  CancelToken token() const { return source_.token(); }
  /// 130 or 143 once a signal has come, and 0 before.
  int exit_status() const { return exit_status_; }

 private:
  void on_signal();

  int fd_;
  CancelSource source_;
  std::atomic<int> exit_status_ = 0;
  Timer last_resort_;
  Wait wait_;
};

}  // namespace spool::cli
