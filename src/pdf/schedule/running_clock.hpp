#pragma once

#include <algorithm>
#include <chrono>

namespace spool::pdf::detail {

/// Counts only the time during which this process runs, so that a job that is stopped (by Ctrl-Z, a
/// batch system or a paused container) does not find its time limits passed when it continues.
///
/// No system clock does that, and a frozen process gets no signal. So the owner reads this clock at
/// least once in each tick() for as long as it is timing something, and a much longer gap between
/// two readings is taken for a stop. Such a gap still counts a little, so that limits also run out
/// on a machine that is always late.
class RunningClock {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;
  using Duration = std::chrono::steady_clock::duration;

  explicit RunningClock(Duration tick) : tick_(tick) {}

  Duration tick() const { return tick_; }

  /// The result can be compared only with other results of this clock.
  TimePoint read(TimePoint real_now) {
    running_ += std::min(real_now - last_reading_, 2 * tick_);
    last_reading_ = real_now;
    return running_;
  }

 private:
  Duration tick_;
  TimePoint last_reading_{};
  TimePoint running_{};
};

}  // namespace spool::pdf::detail
