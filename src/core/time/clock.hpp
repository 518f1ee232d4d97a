#pragma once

#include <atomic>
#include <chrono>

#include <spool/timeout.hpp>

#include "os/clock.hpp"

namespace spool::detail {

using os::Clock;
using os::Time;

/// Zero, except in tests.
inline std::atomic<Time> wall_clock_shift{0};

/// For tests: spool behaves as if the wall clock had just been set forward by this much, or back.
void shift_wall_clock(std::chrono::nanoseconds shift);

inline Time now(Clock clock = Clock::monotonic) noexcept {
  return os::read_clock(clock) + (clock == Clock::wall ? wall_clock_shift.load() : 0);
}

/// For a span that is not negative. Overflow means never.
constexpr Time later(Time time, Time span) noexcept {
  return time > os::never - span ? os::never : time + span;
}

/// A Timeout, fixed to a point on a clock.
class Deadline {
 public:
  Deadline() noexcept = default;
  explicit Deadline(Timeout timeout) noexcept {
    switch (timeout.kind_) {
      case Timeout::Kind::never: break;
      case Timeout::Kind::relative:
        known_now_ = now();
        at_ = later(known_now_, timeout.nanoseconds_);
        break;
      case Timeout::Kind::wall: clock_ = Clock::wall; [[fallthrough]];
      case Timeout::Kind::steady: known_now_ = now(clock_); at_ = timeout.nanoseconds_;
    }
  }
  static Deadline after(Time span) noexcept { return Deadline(std::chrono::nanoseconds(span)); }

  Clock clock() const noexcept { return clock_; }
  Time at() const noexcept { return at_; }
  Time made_at() const noexcept { return known_now_; }
  bool is_never() const noexcept { return at_ == os::never; }
  /// Reads no clock.
  bool had_passed_when_made() const noexcept { return at_ <= known_now_; }
  bool has_passed() const noexcept {
    return had_passed_when_made() || (!is_never() && at_ <= now(clock_));
  }
  /// What a futex can wait for. The reactor wakes a thread for the wall clock.
  Time monotonic_limit() const noexcept { return clock_ == Clock::monotonic ? at_ : os::never; }

 private:
  Time at_ = os::never;
  Time known_now_ = 0;
  Clock clock_ = Clock::monotonic;
};

}  // namespace spool::detail
