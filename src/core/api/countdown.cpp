#include <spool/detail/countdown.hpp>

#include <algorithm>

#include "core/time/clock.hpp"

namespace spool::detail {

Countdown::Countdown(Timeout timeout) noexcept : end_(timeout) {
  const Deadline deadline(timeout);
  if (deadline.clock() == Clock::wall) return;
  end_ = std::chrono::steady_clock::time_point() + std::chrono::nanoseconds(deadline.at());
}

std::chrono::nanoseconds Countdown::left() const noexcept {
  const Deadline deadline(end_);
  return std::chrono::nanoseconds(std::max<Time>(deadline.at() - now(deadline.clock()), 0));
}

}  // namespace spool::detail
