#pragma once

// To compile is to pass. tests/windows compiles these with a 64-bit long double too.

#include <chrono>
#include <cstdint>

#include <spool/timeout.hpp>

namespace spool::test {

template <class Period, class Rep>
constexpr std::int64_t in_nanoseconds(Rep ticks) {
  return detail::Nanoseconds(std::chrono::duration<Rep, Period>(ticks)).count();
}

// Times on the wall clock, which need more than 53 bits.
static_assert(in_nanoseconds<std::nano>(1'800'000'000'000'000'001) == 1'800'000'000'000'000'001);
static_assert(in_nanoseconds<std::ratio<1, 10'000'000>>(18'000'000'000'000'001) ==
              1'800'000'000'000'000'100);
static_assert(in_nanoseconds<std::ratio<1>>(1'800'000'001.25) == 1'800'000'001'250'000'000);

// Fractions round up.
static_assert(in_nanoseconds<std::pico>(1) == 1 && in_nanoseconds<std::pico>(-1999) == -1);
static_assert(in_nanoseconds<std::ratio<1, 3>>(5'400'000'001) == 1'800'000'000'333'333'334);
static_assert(in_nanoseconds<std::nano>(0.25F) == 1 && in_nanoseconds<std::nano>(-1.5) == -1);
static_assert(in_nanoseconds<std::pico>(UINT64_MAX) == 18'446'744'073'709'552);

// Only what overflows is clamped.
static_assert(in_nanoseconds<std::nano>(INT64_MAX - 1) == INT64_MAX - 1);
static_assert(in_nanoseconds<std::nano>(INT64_MIN) == -INT64_MAX);
static_assert(in_nanoseconds<std::nano>(UINT64_MAX) == INT64_MAX);
static_assert(in_nanoseconds<std::ratio<1>>(9'223'372'037) == INT64_MAX);
static_assert(in_nanoseconds<std::ratio<3600>>(-1e200) == -INT64_MAX);

}  // namespace spool::test
