#pragma once

#include <array>
#include <utility>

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
#ifdef _WIN32
    add_message_sleep(0);
#endif
  }
#ifdef _WIN32
  void add_message_sleep(std::uint32_t id) noexcept {
    if (const std::uint32_t earlier = std::exchange(message_sleep_, id); earlier != 0) {
      os::MessageSleep::wake(earlier);
    }
  }
#endif

 private:
  std::array<const os::Futex*, 8> words_;
  std::size_t count_ = 0;
#ifdef _WIN32
  std::uint32_t message_sleep_ = 0;
#endif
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
    const std::uint32_t before = word_.exchange(notified, std::memory_order_acq_rel);
    if (before == asleep) wakeups.add(address);
#ifdef _WIN32
    if (before > asleep) wakeups.add_message_sleep(before);
#endif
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

  /// For a user's thread, which on Windows may own a window. If another thread sends that a message
  /// meanwhile, this calls `before_serving`, runs the window's procedure, and returns.
  template <class BeforeServing>
  void park_serving_messages(os::Time until,
                             [[maybe_unused]] BeforeServing before_serving) noexcept {
#ifdef _WIN32
    if (const os::MessageSleep sleep; sleep.id() != 0) {
      LockOrder::assert_none_held();
      const bool sent =
          word_.exchange(sleep.id(), std::memory_order_acq_rel) != notified && sleep.sleep(until);
      word_.exchange(awake, std::memory_order_acq_rel);
      if (!sent) return;
      before_serving();
      return os::MessageSleep::serve();
    }
#endif
    park(until);
  }

 private:
  // Any higher value is the id of an os::MessageSleep.
  enum : std::uint32_t { awake, notified, asleep };
  os::Futex word_{awake};
};

}  // namespace spool::detail
