#include "core/sync/lock.hpp"

#include "core/sync/spin.hpp"

namespace spool::detail {

void Lock::lock_slowly() noexcept {
  constexpr os::Time first_pause = 500;
  constexpr os::Time longest_pause = 16'000;
  if (may_spin()) {
    for (os::Time pause = first_pause; pause <= longest_pause; pause *= 2) {
      pass_time(pause, false);
      if (word_.load(std::memory_order_relaxed) == free && take()) return;
    }
  }
  // A thread that has slept cannot know whether others still sleep, so it takes the lock as
  // `awaited`, and its unlock will wake one.
  while (word_.exchange(awaited, std::memory_order_acquire) != free) os::futex_wait(word_, awaited);
}

}  // namespace spool::detail
