#pragma once

#include <algorithm>
#include <optional>

#include <spool/blocking_scope.hpp>

#include "core/dispatch/thread_state.hpp"
#include "core/reactor/timers.hpp"
#include "core/sync/signal.hpp"
#include "core/sync/spin.hpp"
#include "core/time/clock.hpp"

namespace spool::detail {

/// The one way in which spool blocks a user's thread. While it waits it runs the thread's
/// synchronized replies and the selected queued ones, and on a worker it brings in a spare.
///
/// Inside a reply or a quiet frame it is muted: it runs none, and frees the workers that are held
/// for this thread instead, since what it waits for may need one of them. Only a selection of all
/// replies, which is a pump that the user asked for, is never muted.
class Blocker {
 public:
  explicit Blocker(Selection selection = {});

  bool muted() const noexcept { return muted_; }
  ThreadState& thread() const noexcept { return thread_; }
  /// How many replies it has run, and how many it has run or skipped.
  const Mailbox::Round& served() const noexcept { return served_; }
  /// For a worker that is to stay counted as busy.
  void bring_no_spare() noexcept { wants_spare_ = false; }

  /// Whoever makes `ready()` true must then notify this thread's parker. False at the deadline, or
  /// at `pause_at` on the monotonic clock.
  template <class Ready>
  bool until(Ready ready, const Deadline& deadline = {}, Time pause_at = os::never) {
    const Time limit = std::min(deadline.monotonic_limit(), pause_at);
    std::optional<WallAlarm> alarm;
    while (!ready()) {
      const bool served = serve();
      // A reply may have taken our notice in a wait of its own, so look again before sleeping.
      if (served && ready()) break;
      if (deadline.has_passed() || (alarm && alarm->has_rung())) return false;
      if (pause_at != os::never && now() >= pause_at) return false;
      if (served) continue;
      if (deadline.clock() == Clock::wall && !alarm) alarm.emplace(thread_.parker, deadline);
      sleep(limit);
    }
    return true;
  }

  /// Waits for a signal and consumes it; if that uses it up, only in a wait that selects no queued
  /// replies. It holds a reference, since a reply may drop the caller's.
  bool take(Ref<Signal> signal, const Deadline& deadline = {}, Time pause_at = os::never);

  /// Polls for something that gives no notice, in place of the first spin of a wait to follow.
  template <class Ready>
  bool spin(Ready ready, const Deadline& deadline) {
    const Mailbox& mailbox = thread_.mailbox;
    has_spun_ = !spin_until([&] { return ready() || mailbox.has_synchronized(); },
                            deadline.monotonic_limit());
    return ready();
  }

 private:
  class Place;

  /// Wakes a thread at a time on the wall clock.
  class WallAlarm final : Timed {
   public:
    WallAlarm(Parker& parker, const Deadline& deadline);
    WallAlarm(const WallAlarm&) = delete;
    WallAlarm& operator=(const WallAlarm&) = delete;
    ~WallAlarm() { timers_.remove(*this); }
    /// Stays true even if the clock is then set back.
    bool has_rung() const noexcept { return rung_.load(); }

   private:
    Time expire(Wakeups& wakeups) noexcept override;
    Parker& parker_;
    Timers& timers_;
    std::atomic<bool> rung_{false};
  };

  /// Spins, then sleeps, until a notice or a time. It may return early.
  void sleep(Time limit) noexcept;
  /// True if what the wait is for must be looked at again.
  bool serve() noexcept;

  ThreadState& thread_;
  Selection selection_;
  Mailbox::Round served_;
  Place* place_ = nullptr;
  const bool muted_;
  bool wants_spare_ = true;
  bool has_spun_ = false;
  std::optional<BlockingScope> blocked_;
};

}  // namespace spool::detail
