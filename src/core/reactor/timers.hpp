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
  int alarm_fd(Clock clock) noexcept { return track(clock).alarm.fd(); }
  void expire_due(Clock clock) noexcept;

 private:
  struct Track {
    explicit Track(Clock clock) : alarm(clock) {}
    TimerQueue queue;
    os::Alarm alarm;
    Time alarm_time = os::never;  // Never after queue.next_wake(). A removal leaves it early.
  };

  Track& track(Clock clock) noexcept { return tracks_[static_cast<std::size_t>(clock)]; }
  void insert(Timed& timed, Clock clock, Time due, Time window);
  void set_alarm(Clock clock, Time time) noexcept;
  void repeat(Timed& timed, Time period, Time time) noexcept;

  Lock lock_;
  std::array<Track, 2> tracks_{Track(Clock::monotonic), Track(Clock::wall)};
};

}  // namespace spool::detail
