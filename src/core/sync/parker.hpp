#pragma once

#include <array>

#include "core/sync/lock_order.hpp"
#include "core/sync/race_point.hpp"
#include "os/futex.hpp"

namespace spool::detail {

/// System calls that wake threads, put off until no lock is held: a thread woken under a lock tends
/// to pre-empt its waker and then block on that lock. Declare it before the lock's guard.
class Wakeups {
 public:
  Wakeups() noexcept {}  // NOLINT(modernize-use-equals-default): that would zero the array
  Wakeups(const Wakeups&) = delete;
  Wakeups& operator=(const Wakeups&) = delete;
  ~Wakeups() { flush(); }

  void add(const os::Futex* word) noexcept {
    if (count_ == words_.size()) flush();
    words_[count_++] = word;
  }
  void flush() noexcept {
    while (count_ != 0) os::futex_wake(words_[--count_]);
  }

 private:
  std::array<const os::Futex*, 8> words_;
  std::size_t count_ = 0;
};

/// Where one thread sleeps. A notice is kept until the thread takes it, so none is lost, and costs
/// a system call only if the thread is asleep. It means only "look again", since a thread that is
/// in several nested waits has one parker for them all.
///
/// Every change is an acq_rel exchange, so whoever takes a notice sees what all its givers wrote.
class Parker {
 public:
  void notify(Wakeups& wakeups) noexcept {
    const os::Futex* address = &word_;
    if (word_.exchange(notified, std::memory_order_acq_rel) == asleep) wakeups.add(address);
  }

  /// Only the owner makes these calls.
  bool has_notice() const noexcept { return word_.load(std::memory_order_relaxed) == notified; }
  /// Takes a notice, after sleeping for one if need be. It may return early.
  void park(os::Time until = os::never) noexcept {
    LockOrder::assert_none_held();
    race_point();
    if (!has_notice() && word_.exchange(asleep, std::memory_order_acq_rel) != notified) {
      os::futex_wait(word_, asleep, until);
    }
    word_.exchange(awake, std::memory_order_acq_rel);
  }

 private:
  enum : std::uint32_t { awake, notified, asleep };
  os::Futex word_{awake};
};

}  // namespace spool::detail
