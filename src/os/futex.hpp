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

#ifdef _WIN32
/// One sleep that also ends when another thread calls SendMessage on a window of this thread. A
/// futex cannot do that, so it borrows an event. Events are reused and never closed, so a late
/// wake() costs only an early return, as with a futex.
class MessageSleep {
 public:
  MessageSleep() noexcept;
  MessageSleep(const MessageSleep&) = delete;
  MessageSleep& operator=(const MessageSleep&) = delete;
  ~MessageSleep();

  /// What to give wake(): at least 4. It is 0 in a process that has no windows, or no event to
  /// lend.
  std::uint32_t id() const noexcept;
  /// Needs an id. True if a sent message is waiting. It may return early.
  bool sleep(Time until) const noexcept;
  static void wake(std::uint32_t id) noexcept;
  /// After a sleep that gave true: runs the window procedures. Posted messages stay queued.
  static void serve() noexcept;

 private:
  struct Event;
  Event* event_ = nullptr;
};
#endif

}  // namespace spool::os
