#pragma once

#include <array>
#include <mutex>

#include "core/sync/list.hpp"
#include "core/sync/lock.hpp"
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
/// a system call only if the thread is asleep. It means only "look again": the thread may be woken
/// for any of the things that it has nested waits for.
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

/// Threads that want to hear when something under a lock changes. That lock guards this too.
class Audience {
 public:
  /// A place in the audience, for a scope. Made and destroyed without the lock.
  class Seat : public Link {
   public:
    Seat(Audience& audience, Lock& lock, Parker& parker) noexcept
        : audience_(audience), lock_(lock), parker_(parker) {
      const std::scoped_lock guard(lock_);
      audience_.seats_.push_back(*this);
    }
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;
    ~Seat() {
      const std::scoped_lock guard(lock_);
      audience_.seats_.remove(*this);
    }

   private:
    friend Audience;
    Audience& audience_;
    Lock& lock_;
    Parker& parker_;
  };

  bool empty() const noexcept { return seats_.empty(); }
  void notify(Wakeups& wakeups) const noexcept {
    seats_.for_each([&](Seat& seat) { seat.parker_.notify(wakeups); });
  }

 private:
  List<Seat> seats_;
};

}  // namespace spool::detail
