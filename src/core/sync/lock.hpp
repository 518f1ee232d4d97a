#pragma once

#include <spool/detail/annotations.hpp>

#include "base/mutex.hpp"
#include "core/sync/lock_order.hpp"
#include "core/sync/race_point.hpp"
#include "os/futex.hpp"

namespace spool::detail {

using base::ScopedLock;

/// A mutex in four bytes, for sections of a few dozen instructions. It may be destroyed as soon as
/// it is unlocked.
///
/// A thread that finds it taken backs off for a while instead of polling. The owner then does a run
/// of operations out of its own cache, which is several times as fast as taking turns.
class SPOOL_CAPABILITY Lock {
 public:
  constexpr Lock() noexcept : Lock(LockRank::leaf) {}
  explicit constexpr Lock(LockRank rank) noexcept : order_(rank) {}

  void lock() noexcept SPOOL_ACQUIRE() {
    order_.before_lock();
    race_point();
    if (!take()) lock_slowly();
  }
  /// It never waits, and so may go against the lock order.
  [[nodiscard]] bool try_lock() noexcept SPOOL_UNCHECKED_LOCKING {
    race_point();
    if (!take()) return false;
    order_.note_lock();
    return true;
  }

  void unlock() noexcept SPOOL_RELEASE() {
    order_.before_unlock();
    const os::Futex* address = &word_;
    if (word_.exchange(free, std::memory_order_release) == awaited) os::futex_wake(address);
    race_point();
  }

 private:
  enum : std::uint32_t { free, taken, awaited };

  bool take() noexcept {
    std::uint32_t expected = free;
    return word_.compare_exchange_strong(expected, taken, std::memory_order_acquire,
                                         std::memory_order_relaxed);
  }
  void lock_slowly() noexcept;

  os::Futex word_{free};
  [[no_unique_address]] LockOrder order_;
};

}  // namespace spool::detail
