#include "core/cancel/deadline_thread.hpp"

#include <mutex>

#include "os/thread.hpp"

namespace spool::detail {

void DeadlineThread::start() {
  if (started_.load(std::memory_order_acquire)) return;
  const std::scoped_lock lock(lock_);
  if (started_.load()) return;
  const os::Thread detached("spool-deadline", [this] { run(); });
  started_.store(true);
}

void DeadlineThread::finish(Canceller& canceller, Wakeups& wakeups) noexcept {
  const std::scoped_lock lock(lock_);
  due_.take_over(canceller);
  parker_.notify(wakeups);
}

void DeadlineThread::run() noexcept {
  for (;;) {
    parker_.park();
    Canceller batch;
    {
      const std::scoped_lock lock(lock_);
      batch.take_over(due_);
    }
    batch.run();
  }
}

}  // namespace spool::detail
