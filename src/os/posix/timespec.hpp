#pragma once

#include <ctime>

#include "os/clock.hpp"

namespace spool::os {

inline constexpr Time nanoseconds_a_second = 1'000'000'000;

inline clockid_t clock_id(Clock clock) noexcept {
  return clock == Clock::wall ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

inline timespec to_timespec(Time time) noexcept {
  return {.tv_sec = time / nanoseconds_a_second, .tv_nsec = time % nanoseconds_a_second};
}

}  // namespace spool::os
