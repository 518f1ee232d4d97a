#pragma once

#include <atomic>
#include <vector>

#include "core/base/per_process.hpp"
#include "core/cancel/canceller.hpp"
#include "core/sync/parker.hpp"
#include "os/thread.hpp"

namespace spool::detail {

/// Runs the callbacks of cancellations that a deadline began. The reactor must run no user code,
/// and an executor may be full. It also reports executors that have no thread left.
class DeadlineThread {
 public:
  static DeadlineThread& get() {
    return per_process<DeadlineThread, UnloadStage::deadline_thread>();
  }
  ~DeadlineThread();

  static bool is_current() noexcept { return is_current_; }
  /// Does nothing once it has succeeded. Throws std::system_error.
  void start();
  void finish(Canceller& canceller, Wakeups& wakeups) noexcept;
  /// For a function that does not throw.
  void call(Callback<> function, Wakeups& wakeups) noexcept;

 private:
  void run() noexcept;

  static inline thread_local bool is_current_ = false;
  std::atomic<bool> started_{false};
  Parker parker_;
  Lock lock_;
  Canceller due_ SPOOL_GUARDED_BY(lock_);
  std::vector<Callback<>> calls_ SPOOL_GUARDED_BY(lock_);
  bool stopping_ SPOOL_GUARDED_BY(lock_) = false;
  os::Thread thread_;  // Set once, under the lock.
};

}  // namespace spool::detail
