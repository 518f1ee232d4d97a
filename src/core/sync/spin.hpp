#pragma once

#include <algorithm>
#include <atomic>
#include <thread>

#include "os/clock.hpp"
#include "os/thread.hpp"

namespace spool::detail {

/// The CPUs that were usable when an executor was last made. With one, nothing spins.
inline std::atomic<int> spinning_cpus{1};

inline bool may_spin() noexcept { return spinning_cpus.load(std::memory_order_relaxed) > 1; }

/// Polls for about as long as it costs to sleep and be woken, and not past `limit` on the monotonic
/// clock. After the first moments it yields between polls, since the thread that it waits for may
/// need this CPU.
template <class Ready>
bool spin_until(Ready ready, os::Time limit = os::never) {
  constexpr os::Time yield_after = 1'000;
  constexpr os::Time give_up_after = 35'000;
  if (!may_spin()) return ready();
  const os::Time start = os::read_clock(os::Clock::monotonic);
  const os::Time end = std::min(limit, start + give_up_after);
  for (os::Time now = start; now < end; now = os::read_clock(os::Clock::monotonic)) {
    if (now - start > yield_after) std::this_thread::yield();
    for (int poll = 0; poll < 8; ++poll) {
      if (ready()) return true;
      os::relax();
    }
  }
  return ready();
}

}  // namespace spool::detail
