#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <system_error>
#include <vector>

#include "os/clock.hpp"
#include "os/fd.hpp"
#include "os/futex.hpp"

// What a reactor needs. The constructors throw std::system_error. On Windows, "readable" means that
// a handle is signalled.

namespace spool::os {

struct Readiness {
  bool read = false;
  bool write = false;
};

/// Watches many descriptors. One thread waits while any other adds to it. On Windows it has only
/// watch_always(), for a few handles that stay signalled, and before the first wait.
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
#ifdef _WIN32
  std::vector<void*> handles_;
  std::vector<std::uint64_t> tags_;
#endif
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
#ifdef _WIN32
  Clock clock_;
#endif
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

#ifdef _WIN32
// Waits on kernel objects. One that is satisfied takes the signal of an auto-reset event or timer,
// and one count of a semaphore.

/// Throws std::system_error for a handle that is not open, and for a mutex.
Fd duplicate_waitable(int handle);
/// A wait that does not block. Throws std::system_error if the handle cannot be waited for.
bool take_signal(int handle);
/// Undoes a satisfied wait on an event or a semaphore, if the handle's access rights allow it.
void give_signal_back(int handle) noexcept;

/// Waits once for a handle, in the system's thread pool. The handle must stay open meanwhile.
class HandleWait {
 public:
  /// The function runs on the one thread that serves all these waits, so it must be quick.
  HandleWait(int handle, std::function<void()> on_signal);
  HandleWait(const HandleWait&) = delete;
  HandleWait& operator=(const HandleWait&) = delete;
  /// When this returns, the function has finished, or the signal has not been taken and never will.
  ~HandleWait();

 private:
  std::function<void()> on_signal_;
  void* wait_ = nullptr;
  Futex called_{0};
};

/// One overlapped operation, on a handle that is bound to the process's completion port.
class Overlapped {
 public:
  /// For as long as the handle is open. Throws std::system_error.
  static void bind(void* handle);

  explicit Overlapped(std::uint64_t offset);
  Overlapped(const Overlapped&) = delete;
  Overlapped& operator=(const Overlapped&) = delete;

  /// The OVERLAPPED*.
  void* get() noexcept { return storage_.data(); }
  /// Takes 0 or the Win32 error of the call that was given get(). Exactly one complete() follows
  /// that call: here if it failed at once, and otherwise on the port's one thread.
  void begun(std::uint32_t error) noexcept;
  void cancel(void* handle) noexcept;
  /// It must be quick.
  virtual void complete(std::error_code error, std::size_t bytes) noexcept = 0;

 protected:
  ~Overlapped();

 private:
  alignas(std::uint64_t) std::array<std::byte, 32> storage_;
};

/// ReadFile and WriteFile. They give 0 or a Win32 error.
std::uint32_t begin_read(void* handle, void* data, std::uint32_t size, void* overlapped) noexcept;
std::uint32_t begin_write(void* handle, const void* data, std::uint32_t size,
                          void* overlapped) noexcept;
std::uint32_t last_win32_error() noexcept;

/// A hidden window. The message loop of its thread calls the function again and again while an
/// event is set, also a loop that is nested in the function. The function may destroy the window.
class MessageWindow {
 public:
  /// The event is a manual-reset one, and must stay open.
  MessageWindow(int handle, std::function<void()> on_signalled);
  ~MessageWindow();

 private:
  struct State;
  std::unique_ptr<State> state_;
};
#endif

}  // namespace spool::os
