#pragma once

#include <atomic>

#include "core/reactor/descriptors.hpp"
#include "core/reactor/timers.hpp"
#include "os/poller.hpp"
#include "os/thread.hpp"

namespace spool::detail {

/// The one thread that waits for descriptors, processes and time. It runs no user code.
class Reactor {
 public:
  /// Starts it on first use. It runs until the library is unloaded. Throws std::system_error, and
  /// may then be tried again.
  static Reactor& get();

  Timers& timers() noexcept { return timers_; }
  /// Throws std::system_error.
  void watch(DescriptorWatcher& watcher, int fd, os::Readiness wanted);
  void unwatch(DescriptorWatcher& watcher) noexcept { descriptors_.remove(watcher); }

 private:
  struct Instance;
  struct Remains;
  Reactor();
  ~Reactor() = default;
  void stop() noexcept;
  void run() noexcept;

  os::Poller poller_;
  Timers timers_;
  Descriptors descriptors_{poller_};
  std::atomic<bool> stopping_{false};
  os::Thread thread_;
};

}  // namespace spool::detail
