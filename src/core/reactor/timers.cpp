#include "core/reactor/timers.hpp"

#include <algorithm>

#include "core/sync/spin.hpp"

namespace spool::detail {

void Timers::add(Timed& timed, const Deadline& deadline, Time window) {
  const ScopedLock lock(lock_);
  insert(timed, deadline.clock(), deadline.at(), window, deadline.made_at());
}

void Timers::remove(Timed& timed) noexcept {
  const ScopedLock lock(lock_);
  track(timed.clock_).queue.remove(timed);
}

void Timers::expire_due(Clock clock) noexcept {
  Wakeups wakeups;
  const ScopedLock lock(lock_);
  TimerQueue& queue = track(clock).queue;
  const Time time = now(clock);
  // A bounded batch keeps the lock short. If more are due, the alarm goes off again at once.
  queue.sort_some(time);
  const int batch = queue.next_wake() <= time ? TimerQueue::most_merged : 0;
  for (int count = 0; count < batch; ++count) {
    auto* timed = static_cast<Timed*>(queue.take_due(time));
    if (timed == nullptr) break;
    if (const Time period = timed->expire(wakeups)) repeat(*timed, period, time);
  }
  set_alarm(clock, std::min(queue.next_wake(), queue.next_sort()));
}

// The lead settles where two wake-ups in three come late, so that little time is spent spinning.
bool Timers::await_alarm_time() noexcept {
  constexpr Time step = 2'000;
  constexpr Time longest_lead = 100'000;
  Time early = 0;
  {
    const ScopedLock lock(lock_);
    early = track(Clock::monotonic).alarm_time - now();
    if (early > lead_) return false;  // The alarm has been set again meanwhile.
    if (std::exchange(awaited_, true)) return false;
    lead_ =
        may_spin() ? std::clamp<Time>(lead_ + (early > 0 ? -2 * step : step), 0, longest_lead) : 0;
  }
  if (early > 0) pass_time(early, false);
  return true;
}

void Timers::ring_now() noexcept {
  const ScopedLock lock(lock_);
  set_alarm(Clock::monotonic, 0);
}

void Timers::insert(Timed& timed, Clock clock, Time due, Time window, Time time) {
  timed.clock_ = clock;
  timed.due = due;
  timed.latest = later(due, window);
  track(clock).queue.add(timed, time);
  // Whether it can wait for later timers is worked out when the alarm goes off.
  const Time wake = std::min(due, track(clock).queue.next_sort());
  if (wake < track(clock).alarm_time) set_alarm(clock, wake);
}

void Timers::set_alarm(Clock clock, Time time) noexcept {
  track(clock).alarm_time = time;
  if (clock == Clock::monotonic) awaited_ = false;
  if (clock == Clock::wall && time != os::never) {
    const Time shift = wall_clock_shift.load();
    time = shift < 0 ? later(time, -shift) : time - shift;
  } else if (time != os::never) {
    time -= std::min(lead_, std::max<Time>(time, 0));
  }
  alarms_[static_cast<std::size_t>(clock)].set(time);
}

// A period is a duration, so a timer that began on the wall clock repeats on the monotonic one.
void Timers::repeat(Timed& timed, Time period, Time time) noexcept {
  const Time until_next = period - (time - timed.due) % period;
  const Time base = timed.clock_ == Clock::monotonic ? time : now();
  insert(timed, Clock::monotonic, later(base, until_next), timed.latest - timed.due, base);
}

}  // namespace spool::detail
