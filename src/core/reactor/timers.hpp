#pragma once

#include <array>

#include "core/sync/lock.hpp"
#include "core/sync/parker.hpp"
#include "core/time/timer_queue.hpp"
#include "os/poller.hpp"

namespace spool::detail {

class Timed : public TimerEntry {
 public:
  /// Called on the reactor, under the lock of its Timers. Returns the period after which to call it
  /// again, or 0.
  virtual Time expire(Wakeups& wakeups) noexcept = 0;

 protected:
  ~Timed() = default;

 private:
  friend class Timers;
  Clock clock_ = Clock::monotonic;
};

/// The reactor's timers on both clocks. Any thread may add and remove them.
class Timers {
 public:
  void add(Timed& timed, const Deadline& deadline, Time window = 0);
  /// When this returns, expire() has finished or will never be called.
  void remove(Timed& timed) noexcept;

  /// Readable when it is time to call expire_due().
  int alarm_fd(Clock clock) const noexcept { return alarms_[static_cast<std::size_t>(clock)].fd(); }
  void expire_due(Clock clock) noexcept;
  /// For the reactor, between the monotonic alarm and expire_due(). Waking a thread takes the
  /// system some microseconds, so that alarm is set early by about as much. If the wake-up was
  /// quicker than usual, this passes the rest of the time.
  /// True if the reactor must poll again first, since a descriptor may have become ready in time.
  [[nodiscard]] bool await_alarm_time() noexcept;
  /// Makes an alarm go off, to wake the reactor.
  void ring_now() noexcept;

 private:
  struct Track {
    TimerQueue queue;
    Time alarm_time = os::never;  // No entry must be taken before it. A removal leaves it early.
  };

  Track& track(Clock clock) noexcept SPOOL_REQUIRES(lock_) {
    return tracks_[static_cast<std::size_t>(clock)];
  }
  void insert(Timed& timed, Clock clock, Time due, Time window, Time time) SPOOL_REQUIRES(lock_);
  void set_alarm(Clock clock, Time time) noexcept SPOOL_REQUIRES(lock_);
  void repeat(Timed& timed, Time period, Time time) noexcept SPOOL_REQUIRES(lock_);

  // One of each for each clock.
  std::array<os::Alarm, 2> alarms_{os::Alarm(Clock::monotonic), os::Alarm(Clock::wall)};
  Lock lock_{LockRank::reactor};
  std::array<Track, 2> tracks_ SPOOL_GUARDED_BY(lock_);
  Time lead_ SPOOL_GUARDED_BY(lock_) = 0;         // How early the monotonic alarm goes off.
  bool awaited_ SPOOL_GUARDED_BY(lock_) = false;  // Since that alarm was last set.
};

}  // namespace spool::detail
