#include "core/reactor/timers.hpp"

#include <mutex>

namespace spool::detail {

void Timers::add(Timed& timed, const Deadline& deadline, Time window) {
  const std::scoped_lock lock(lock_);
  insert(timed, deadline.clock(), deadline.at(), window);
}

void Timers::remove(Timed& timed) noexcept {
  const std::scoped_lock lock(lock_);
  track(timed.clock_).queue.remove(timed);
}

void Timers::expire_due(Clock clock) noexcept {
  // A bounded batch keeps the lock short. If more are due, the alarm goes off again at once.
  constexpr int batch = 256;
  Wakeups wakeups;
  const std::scoped_lock lock(lock_);
  TimerQueue& queue = track(clock).queue;
  const Time time = now(clock);
  for (int count = 0; count < batch; ++count) {
    auto* timed = static_cast<Timed*>(queue.take_due(time));
    if (timed == nullptr) break;
    if (const Time period = timed->expire(wakeups)) repeat(*timed, period, time);
  }
  set_alarm(clock, queue.next_wake());
}

void Timers::insert(Timed& timed, Clock clock, Time due, Time window) {
  timed.clock_ = clock;
  timed.due = due;
  // A window that overflows must not turn the timer off.
  timed.latest = later(due, window) == os::never ? due : due + window;
  track(clock).queue.add(timed);
  if (timed.latest < track(clock).alarm_time) set_alarm(clock, timed.latest);
}

void Timers::set_alarm(Clock clock, Time time) noexcept {
  track(clock).alarm_time = time;
  if (clock == Clock::wall && time != os::never) {
    const Time shift = wall_clock_shift.load();
    time = shift < 0 ? later(time, -shift) : time - shift;
  }
  track(clock).alarm.set(time);
}

// A period is a duration, so a grid that began on the wall clock goes on on the monotonic one.
void Timers::repeat(Timed& timed, Time period, Time time) noexcept {
  const Time until_next = period - (time - timed.due) % period;
  const Time base = timed.clock_ == Clock::monotonic ? time : now();
  insert(timed, Clock::monotonic, later(base, until_next), timed.latest - timed.due);
}

}  // namespace spool::detail
