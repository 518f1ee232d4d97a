#include "core/cancel/deadline_thread.hpp"

namespace spool::detail {

DeadlineThread::~DeadlineThread() {
  {
    Wakeups wakeups;
    const ScopedLock lock(lock_);
    stopping_ = true;
    parker_.notify(wakeups);
  }
  thread_.join();
}

void DeadlineThread::start() {
  if (started_.load(std::memory_order_acquire)) return;
  const ScopedLock lock(lock_);
  if (started_.load()) return;
  thread_ = os::Thread("spool-deadline", [this] { run(); });
  started_.store(true);
}

void DeadlineThread::finish(Canceller& canceller, Wakeups& wakeups) noexcept {
  const ScopedLock lock(lock_);
  due_.take_over(canceller);
  parker_.notify(wakeups);
}

void DeadlineThread::call(Callback<> function, Wakeups& wakeups) noexcept {
  const ScopedLock lock(lock_);
  calls_.push_back(std::move(function));
  parker_.notify(wakeups);
}

void DeadlineThread::run() noexcept {
  is_current_ = true;
  for (bool stopping = false; !stopping;) {
    parker_.park();
    Canceller batch;
    std::vector<Callback<>> calls;
    {
      const ScopedLock lock(lock_);
      batch.take_over(due_);
      calls.swap(calls_);
      stopping = stopping_;
    }
    batch.run();
    for (Callback<>& function : calls) function();
  }
}

}  // namespace spool::detail
