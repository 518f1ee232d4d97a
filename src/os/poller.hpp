#pragma once

#include <cstdint>
#include <span>

#include "os/clock.hpp"
#include "os/fd.hpp"

// What a reactor needs. The constructors throw std::system_error.

namespace spool::os {

struct Readiness {
  bool read = false;
  bool write = false;
};

/// Watches many descriptors. One thread waits while any other adds to it.
class Poller {
 public:
  struct Event {
    std::uint64_t tag;
    Readiness ready;  ///< Both, after an error or a hang-up.
  };
  static constexpr std::size_t batch = 256;

  enum class Outcome {
    watching,
    always_ready,  ///< A regular file or a folder, which cannot be watched.
    unknown,       ///< From renew(): that number's present file has not been added.
    failed         ///< See errno.
  };

  Poller();
  int fd() const noexcept { return fd_.get(); }

  /// Reports the descriptor whenever it is readable.
  void watch_always(int fd, std::uint64_t tag);
  /// Reports it once. Nothing needs undoing: an entry that has reported is silent, keeps no file
  /// open, and goes when the file does.
  Outcome add(int fd, Readiness wanted, std::uint64_t tag) noexcept;
  /// Reports it once more, in place of anything that was asked before.
  Outcome renew(int fd, Readiness wanted, std::uint64_t tag) noexcept;

  /// Blocks until there are events, and returns those that it has put in `events`.
  std::span<Event> wait(std::span<Event, batch> events) noexcept;

 private:
  Outcome control(int operation, int fd, Readiness wanted, std::uint64_t tag) noexcept;
  Fd fd_;
};

/// Readable from a time on. One on the wall clock follows that when it is set.
class Alarm {
 public:
  explicit Alarm(Clock clock);
  int fd() const noexcept { return fd_.get(); }
  /// Replaces the time, and makes it unreadable until then.
  void set(Time time) noexcept;

 private:
  Fd fd_;
};

/// Readable between raise() and lower().
class Flag {
 public:
  Flag();
  int fd() const noexcept { return fd_.get(); }
  void raise() noexcept;
  void lower() noexcept;

 private:
  Fd fd_;
};

/// Whether the descriptor is ready now.
bool is_ready(int fd, Readiness wanted) noexcept;

/// A descriptor that is readable once the process has ended. Throws std::system_error.
Fd watch_process(int pid);

}  // namespace spool::os
