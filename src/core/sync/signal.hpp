#pragma once

#include <atomic>
#include <cstdint>

#include <spool/detail/ref.hpp>

#include "core/base/list.hpp"
#include "core/sync/lock.hpp"
#include "core/sync/parker.hpp"

namespace spool::detail {

/// Something that a wait may use up.
class Consumable : public Counted {
 public:
  /// Undoes one satisfied wait.
  virtual void give_back() noexcept = 0;
};

/// What an Event, a Semaphore, a task's end and a cancellation all come down to: a count, and a
/// list of watchers that is empty whenever the count is not zero.
class Signal final : public Consumable {
 public:
  enum class Kind : std::uint8_t { manual, automatic, semaphore };

  /// A blocked thread or an armed Wait.
  class Watcher : public Link {
   public:
    /// Called once, under the signal's lock. False declines, and leaves the count for the next.
    virtual bool accept(Wakeups& wakeups) noexcept = 0;

   protected:
    ~Watcher() = default;
  };

  explicit Signal(Kind kind, int count = 0) noexcept : kind_(kind), count_(count) {}

  /// Sets an event, or adds to a semaphore. False, with nothing done, if that would overflow.
  bool post(Wakeups& wakeups, int count = 1) noexcept;
  /// Undoes one watcher's accept().
  void give_back() noexcept override;
  /// Whether a watcher that accepts it uses it up.
  bool is_consumed() const noexcept { return kind_ != Kind::manual; }
  void clear() noexcept;
  bool is_set() noexcept;
  bool try_take() noexcept;

  /// Offers the signal to the watcher now, or else adds the watcher to the list.
  void watch(Watcher& watcher, Wakeups& wakeups) noexcept;
  /// When this returns, the watcher's accept() has finished or will never be called.
  void unwatch(Watcher& watcher) noexcept;

 private:
  void consume() noexcept SPOOL_REQUIRES(lock_) { count_ -= is_consumed() ? 1 : 0; }

  Lock lock_{LockRank::signal};
  const Kind kind_;
  int count_ SPOOL_GUARDED_BY(lock_);
  List<Watcher> watchers_ SPOOL_GUARDED_BY(lock_);
};

/// Opens once and stays open. It is one word until somebody needs a Signal to wait on.
/// The word holds that signal's address, and `open_bit`. Whoever changes it second sets the signal.
class Latch {
 public:
  Latch() noexcept = default;
  Latch(const Latch&) = delete;
  Latch& operator=(const Latch&) = delete;
  ~Latch();

  /// Whoever sees true also sees what the opener wrote before.
  bool is_open() const noexcept { return (word_.load(std::memory_order_acquire) & open_bit) != 0; }
  void open(Wakeups& wakeups) noexcept;
  /// A manual event that is set when this opens.
  Ref<Signal> signal();

 private:
  static constexpr std::uintptr_t open_bit = 1;
  static Signal* signal_in(std::uintptr_t word) noexcept;

  std::atomic<std::uintptr_t> word_{0};
};

}  // namespace spool::detail
