#pragma once

#include "core/sync/lock.hpp"
#include "core/sync/parker.hpp"

namespace spool::detail {

/// Holds a lock, and wakes the threads that were notified under it each time it lets go.
/// A function that takes one runs under that lock.
class Section : public Wakeups {
 public:
  explicit Section(Lock& lock) noexcept : lock_(lock) { lock_.lock(); }
  ~Section() { lock_.unlock(); }

  /// Calls `action` with the lock released.
  template <class Action>
  void outside(Action&& action) noexcept {
    lock_.unlock();
    flush();
    action();
    lock_.lock();
  }

 private:
  Lock& lock_;
};

}  // namespace spool::detail
