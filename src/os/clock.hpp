#pragma once

#include <cstdint>
#include <limits>

namespace spool::os {

/// Nanoseconds on one of the clocks below.
using Time = std::int64_t;
inline constexpr Time never = std::numeric_limits<Time>::max();

enum class Clock : std::uint8_t {
  monotonic,  ///< std::chrono::steady_clock. Stops in suspend.
  wall        ///< std::chrono::system_clock.
};

Time read_clock(Clock clock) noexcept;

}  // namespace spool::os
