#pragma once

#include <atomic>

#include "os/clock.hpp"

namespace spool::detail {

/// The CPUs that were usable when an executor was last made. With one, nothing spins.
inline std::atomic<int> spinning_cpus{1};

inline bool may_spin() noexcept { return spinning_cpus.load(std::memory_order_relaxed) > 1; }

/// Paces a poll for about as long as it costs to sleep and be woken.
///
/// After the first moment it yields between polls, since the thread that it waits for may need this
/// CPU. But a yield to an unrelated busy thread costs a whole time slice, whereas a sleeper would
/// have been woken at once. So a thread that has lost time that way stops yielding, and sleeps
/// instead, for a hundred times as long as it lost.
class Spin {
 public:
  /// It ends by `limit` on the monotonic clock.
  explicit Spin(os::Time limit) noexcept;
  /// False when it is time to sleep.
  bool pause() noexcept;

 private:
  os::Time yield_from_ = 0;
  os::Time end_ = 0;
};

template <class Ready>
bool spin_until(Ready ready, os::Time limit = os::never) {
  Spin spin(limit);
  while (!ready()) {
    if (!spin.pause()) return ready();
  }
  return true;
}

/// Lets a short span pass without sleeping.
void pass_time(os::Time span, bool yielding) noexcept;

}  // namespace spool::detail
