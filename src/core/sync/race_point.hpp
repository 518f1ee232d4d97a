#pragma once

#include <atomic>

namespace spool::detail {

inline std::atomic<void (*)()> race_hook{nullptr};

/// For stress tests: Debug and sanitizer builds call `hook` wherever another thread could slip in.
inline void set_race_hook(void (*hook)()) noexcept { race_hook.store(hook); }

inline void race_point() noexcept {
#ifdef SPOOL_RACE_POINTS
  // Relaxed, so that the hook adds no ordering that would hide a race.
  if (const auto hook = race_hook.load(std::memory_order_relaxed)) hook();
#endif
}

}  // namespace spool::detail
