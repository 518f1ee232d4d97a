#pragma once

#include <atomic>

#include "core/cancel/canceller.hpp"
#include "core/process/per_process.hpp"
#include "core/sync/parker.hpp"

namespace spool::detail {

/// Runs the callbacks of cancellations that a deadline began. The reactor must run no user code,
/// and an executor may be full.
class DeadlineThread {
 public:
  static DeadlineThread& get() { return per_process<DeadlineThread>(); }

  /// Does nothing once it has succeeded. The thread never ends. Throws std::system_error.
  void start();
  void finish(Canceller& canceller, Wakeups& wakeups) noexcept;

 private:
  [[noreturn]] void run() noexcept;

  std::atomic<bool> started_{false};
  Parker parker_;
  Lock lock_;
  Canceller due_;
};

}  // namespace spool::detail
