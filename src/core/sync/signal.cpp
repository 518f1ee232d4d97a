#include "core/sync/signal.hpp"

#include <bit>
#include <limits>

namespace spool::detail {

bool Signal::post(Wakeups& wakeups, int count) noexcept {
  const ScopedLock lock(lock_);
  if (kind_ != Kind::semaphore) {
    count_ = 1;
  } else if (count <= std::numeric_limits<int>::max() - count_) {
    count_ += count;
  } else {
    return false;
  }
  while (count_ > 0 && !watchers_.empty()) {
    if (watchers_.pop_front()->accept(wakeups)) consume();
  }
  return true;
}

void Signal::give_back() noexcept {
  Wakeups wakeups;
  if (is_consumed()) post(wakeups);
}

void Signal::clear() noexcept {
  const ScopedLock lock(lock_);
  count_ = 0;
}

bool Signal::is_set() noexcept {
  const ScopedLock lock(lock_);
  return count_ > 0;
}

bool Signal::try_take() noexcept {
  const ScopedLock lock(lock_);
  if (count_ == 0) return false;
  consume();
  return true;
}

void Signal::watch(Watcher& watcher, Wakeups& wakeups) noexcept {
  const ScopedLock lock(lock_);
  SPOOL_ASSERT(count_ == 0 || watchers_.empty());
  if (count_ == 0) {
    watchers_.push_back(watcher);
  } else if (watcher.accept(wakeups)) {
    consume();
  }
}

void Signal::unwatch(Watcher& watcher) noexcept {
  const ScopedLock lock(lock_);
  watchers_.remove_if_present(watcher);
}

Latch::~Latch() {
  if (Signal* signal = signal_in(word_.load(std::memory_order_acquire))) signal->release();
}

void Latch::open(Wakeups& wakeups) noexcept {
  Signal* signal = signal_in(word_.fetch_or(open_bit, std::memory_order_acq_rel));
  race_point();
  if (signal != nullptr) signal->post(wakeups);
}

Ref<Signal> Latch::signal() {
  std::uintptr_t seen = word_.load(std::memory_order_acquire);
  while (signal_in(seen) == nullptr) {
    auto made = Ref<Signal>::make(Signal::Kind::manual, seen == open_bit ? 1 : 0);
    race_point();
    if (word_.compare_exchange_strong(seen, seen | std::bit_cast<std::uintptr_t>(made.get()))) {
      return Ref<Signal>::share(made.leak());
    }
  }
  Signal* signal = signal_in(seen);
  if ((seen & open_bit) != 0) {
    // The opener may not have got this far, and a caller that saw is_open() must find it set.
    Wakeups wakeups;
    signal->post(wakeups);
  }
  return Ref<Signal>::share(signal);
}

Signal* Latch::signal_in(std::uintptr_t word) noexcept {
  return std::bit_cast<Signal*>(word & ~open_bit);
}

}  // namespace spool::detail
