#pragma once

#include <atomic>
#include <cstdint>

#include "os/clock.hpp"

namespace spool::os {

using Futex = std::atomic<std::uint32_t>;

/// Sleeps while `word` holds `expected`, until a time on the monotonic clock. It may return early.
void futex_wait(const Futex& word, std::uint32_t expected, Time until = never) noexcept;

/// Wakes one sleeper. The memory is not touched, so it may have been freed: whoever sleeps at that
/// address now sees an early return, which every user of futexes has to allow for.
void futex_wake(const Futex* word) noexcept;

}  // namespace spool::os
