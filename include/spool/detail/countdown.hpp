#pragma once

#include <chrono>

#include <spool/timeout.hpp>

namespace spool::detail {

/// A Timeout that has begun, for a call outside the core that waits more than once.
class Countdown {
 public:
  explicit Countdown(Timeout timeout) noexcept;

  /// Zero once the time is up.
  std::chrono::nanoseconds left() const noexcept;

 private:
  Timeout end_;  // Never a duration.
};

}  // namespace spool::detail
