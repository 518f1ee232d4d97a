#pragma once

#include <atomic>
#include <cstdint>

namespace spool::detail {

/// Who keeps a task alive, and whether it has settled, in one word.
///
/// The owners are its handles, its pins, its run (until it settles), its reply (until that has run)
/// and, if other tasks await it, the thread that will tell them. A task settles when it gives up
/// the run's share, which is also what lets waiters through. So the thread that ends a task never
/// touches it afterwards, and the result dies with the last handle. Every change is acq_rel: it
/// publishes the outcome, and orders all use before the deletion.
class TaskLife {
 public:
  enum Share : std::uint32_t { run = 1, reply = 2, dependents = 16, pin = 32, handle = 256 };
  /// Who wants to hear of the settling: a sleeping thread, or an armed Wait.
  enum class Watcher : std::uint32_t { thread = 4, wait = 8 };

  struct Settled {
    bool orphaned;        ///< No owner is left, so the caller must destroy the task.
    bool has_wait;        ///< A Watcher::wait came in time.
    bool has_dependents;  ///< The caller now owns the dependents' share.
  };

  explicit TaskLife(bool has_reply) noexcept : word_(handle | run | (has_reply ? reply : 0U)) {}

  void add_handle() noexcept { word_.fetch_add(handle, std::memory_order_relaxed); }
  /// Eight pins at once look like a handle, which only makes the task seem more shared than it is.
  void add_pin() noexcept { word_.fetch_add(pin, std::memory_order_relaxed); }
  /// True if no owner is left.
  [[nodiscard]] bool drop(Share share) noexcept {
    return is_only(share) ||
           (word_.fetch_sub(share, std::memory_order_acq_rel) & ~watchers) == share;
  }

  /// Drops the run's share. If someone is watching, `before` is called first, while the task is
  /// sure to be alive.
  template <class F>
  [[nodiscard]] Settled settle(F before) noexcept {
    std::uint32_t seen = word_.load(std::memory_order_acquire);
    do {
      if ((seen & watchers) != 0) {
        before();
        seen = word_.fetch_sub(run, std::memory_order_acq_rel);
        break;
      }
    } while (!word_.compare_exchange_weak(seen, seen - run, std::memory_order_acq_rel));
    return {.orphaned = (seen & ~watchers) == run,
            .has_wait = (seen & bit(Watcher::wait)) != 0,
            .has_dependents = (seen & dependents) != 0};
  }
  /// Asks settle() to call its function. False if it is too late.
  [[nodiscard]] bool watch(Watcher watcher = Watcher::thread) noexcept {
    return (word_.fetch_or(bit(watcher), std::memory_order_acq_rel) & run) != 0;
  }
  /// Makes settle() say that there are dependents. False if it is too late.
  [[nodiscard]] bool add_dependents() noexcept {
    std::uint32_t seen = word_.load(std::memory_order_acquire);
    while ((seen & run) != 0 &&
           !word_.compare_exchange_weak(seen, seen | dependents, std::memory_order_acq_rel)) {
    }
    return (seen & run) != 0;
  }

  /// Whether the caller's share is the only one. No other thread can then reach the task.
  bool is_only(Share share) const noexcept {
    return word_.load(std::memory_order_acquire) == share;
  }
  /// The same, even if it was once watched.
  bool is_last(Share share) const noexcept {
    return (word_.load(std::memory_order_acquire) & ~watchers) == share;
  }
  bool settled() const noexcept { return (word_.load(std::memory_order_acquire) & run) == 0; }
  bool has_one_handle() const noexcept { return handles() == 1; }
  std::uint32_t handles() const noexcept { return word_.load(std::memory_order_acquire) / handle; }

 private:
  static constexpr std::uint32_t bit(Watcher watcher) noexcept {
    return static_cast<std::uint32_t>(watcher);
  }
  static constexpr std::uint32_t watchers = 4 | 8;

  std::atomic<std::uint32_t> word_;
};

}  // namespace spool::detail
