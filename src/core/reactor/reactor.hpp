#pragma once

#include "core/reactor/descriptors.hpp"
#include "core/reactor/timers.hpp"
#include "os/poller.hpp"

namespace spool::detail {

/// The one thread that waits for descriptors, processes and time. It runs no user code.
class Reactor {
 public:
  /// Starts it on first use. It never ends. Throws std::system_error, and may then be tried again.
  static Reactor& get();

  Timers& timers() noexcept { return timers_; }
  /// Throws std::system_error.
  void watch(DescriptorWatcher& watcher, int fd, os::Readiness wanted);
  void unwatch(DescriptorWatcher& watcher) noexcept { descriptors_.remove(watcher); }

 private:
  Reactor();
  [[noreturn]] void run() noexcept;

  os::Poller poller_;
  Timers timers_;
  Descriptors descriptors_{poller_};
};

}  // namespace spool::detail
