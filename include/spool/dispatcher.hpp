#pragma once

#include <chrono>
#include <utility>

#include <spool/detail/callback.hpp>
#include <spool/detail/hook.hpp>
#include <spool/detail/ref.hpp>
#include <spool/timeout.hpp>

namespace spool {

namespace detail {
class ThreadState;
}

/// One thread's queue of replies, as a copyable handle. Only that thread may pump; any may make the
/// other calls. When the thread ends, what is queued is destroyed without being run.
class Dispatcher {
 public:
  /// The calling thread's.
  static Dispatcher current();
  // Moving copies, so that a dispatcher is never empty.
  Dispatcher(const Dispatcher&) noexcept = default;
  Dispatcher& operator=(const Dispatcher&) noexcept = default;

  /// Waits up to `timeout` for a first reply, runs those present, in order, and says how many ran.
  /// A reply may call it, as a modal dialog would. On another thread it throws std::logic_error.
  int pump(Timeout timeout = std::chrono::seconds(0)) const;

  /// Queues a function for pump. False if the thread has ended.
  /// One that comes from a task or from another thread also runs before any later reply does, and
  /// in wait_idle, shutdown and close_members.
  template <detail::CallableWith F>
  bool post(F&& function) const {
    return enqueue(std::forward<F>(function));
  }

  /// A descriptor that is readable while there is something to pump, for a foreign event loop to
  /// watch. Do not read or close it. It stays open while the thread or any handle lives.
  /// On Windows it throws std::system_error.
  int fd() const;
  /// The same for Windows: the HANDLE of an event that is set while there is something to pump. Do
  /// not reset or close it. On other systems it throws std::system_error.
  void* handle() const;

  /// The other way to wake a foreign loop. `notify` is called when a first reply has arrived since
  /// the last pump began, or now if one is waiting. It may be called on any thread, so it should
  /// only ask the loop to pump. It replaces the previous function, and an empty one removes that;
  /// either way, calls of the previous one on other threads have returned when this does.
  /// A loop nested in a reply should pump on entry, for the replies that were already announced.
  void on_ready(detail::Hook<> notify) const;

  /// True on the thread that this belongs to.
  bool is_current() const noexcept;

  friend bool operator==(const Dispatcher&, const Dispatcher&) = default;

 private:
  friend struct detail::Access;
  Dispatcher() noexcept = default;
  bool enqueue(detail::Callback<> function) const;

  detail::Ref<detail::ThreadState> state_;
};

}  // namespace spool
