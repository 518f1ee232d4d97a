#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

using Clock = std::chrono::steady_clock;

/// One repetition of one case. What the case does outside time() is set-up and is not measured.
struct Run {
  /// Records the wall and CPU nanoseconds of `body`, for each of its operations.
  void time(int operations, const std::function<void()>& body);
  /// Records the median and the 99th percentile, in nanoseconds.
  void delays(std::vector<Clock::duration> samples);
  /// Records how much heap `body` leaves in use, for each of its objects.
  void bytes(int objects, const std::function<void()>& body);

  std::map<std::string, double> figures;
};

void add_case(const std::string& workload, const std::string& library,
              std::function<void(Run&)> body);

/// A static one of these adds a library's cases.
struct Cases {
  explicit Cases(void (*add)()) { add(); }
};

/// Keeps the CPU busy for that long.
void burn(Clock::duration duration);

/// Ends the run if a library did not do the work that was timed.
void require(bool condition);

}  // namespace bench
