#pragma once

#include "core/sync/race_point.hpp"
#include "os/futex.hpp"

// Lock order. A thread may take a lock only below those that it holds:
//   Arming (one Wait's or Timer's)
//   Reactor's timers, or its descriptors
//   CancelState (a parent before its children)
//   Signal
//   ExecutorCore
// The others (a group's, a mailbox's, the wait graph's, the deadline thread's) are taken last.
// No user code runs under any of them.

namespace spool::detail {

/// A mutex in four bytes, for sections of a few dozen instructions. It may be destroyed as soon as
/// it is unlocked.
///
/// A thread that finds it taken keeps away for a while instead of polling. The owner then does a
/// run of operations out of its own cache, which is several times as fast as taking turns.
class Lock {
 public:
  void lock() noexcept {
    race_point();
    if (!try_lock()) lock_slowly();
  }

  void unlock() noexcept {
    const os::Futex* address = &word_;
    if (word_.exchange(free, std::memory_order_release) == awaited) os::futex_wake(address);
    race_point();
  }

 private:
  enum : std::uint32_t { free, taken, awaited };

  bool try_lock() noexcept {
    std::uint32_t expected = free;
    return word_.compare_exchange_strong(expected, taken, std::memory_order_acquire,
                                         std::memory_order_relaxed);
  }
  void lock_slowly() noexcept;

  os::Futex word_{free};
};

}  // namespace spool::detail
