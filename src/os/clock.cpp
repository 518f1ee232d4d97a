#include "os/clock.hpp"

namespace spool::os {
namespace {
constexpr Time nanoseconds_a_second = 1'000'000'000;
}

Time read_clock(Clock clock) noexcept {
  timespec time{};
  ::clock_gettime(clock_id(clock), &time);
  return time.tv_sec * nanoseconds_a_second + time.tv_nsec;
}

clockid_t clock_id(Clock clock) noexcept {
  return clock == Clock::wall ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

timespec to_timespec(Time time) noexcept {
  return {.tv_sec = time / nanoseconds_a_second, .tv_nsec = time % nanoseconds_a_second};
}

}  // namespace spool::os
