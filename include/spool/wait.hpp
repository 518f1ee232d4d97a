#pragma once

#include <cstdint>
#include <utility>

#include <spool/cancel.hpp>
#include <spool/detail/callback.hpp>
#include <spool/detail/callback_handle.hpp>
#include <spool/environment.hpp>
#include <spool/event.hpp>
#include <spool/semaphore.hpp>
#include <spool/task.hpp>
#include <spool/timeout.hpp>

namespace spool {

namespace detail {
struct SystemSource {
  enum class Kind { readable, writable, process_exit, handle };
  Kind kind;
  int id;
};

/// For spool's own descriptors, which on Windows are the values of handles.
constexpr SystemSource ready(int fd) noexcept {
#ifdef _WIN32
  return {SystemSource::Kind::handle, fd};
#else
  return {SystemSource::Kind::readable, fd};
#endif
}
}  // namespace detail

/// For Wait::arm: a read, or a write, would not block. An error or a hang-up counts, and a regular
/// file is always ready. Several waits may watch one descriptor. Closing it while armed is safe:
/// the wait does not follow the number to another file, and its time-out still comes.
/// Not on Windows, which has handle() instead.
constexpr detail::SystemSource readable(int fd) noexcept {
  return {detail::SystemSource::Kind::readable, fd};
}
constexpr detail::SystemSource writable(int fd) noexcept {
  return {detail::SystemSource::Kind::writable, fd};
}
/// For Wait::arm: the process has ended. It need not be a child, and it is never reaped.
constexpr detail::SystemSource process_exit(int pid) noexcept {
  return {detail::SystemSource::Kind::process_exit, pid};
}
/// For Wait::arm, on Windows only: a waitable HANDLE is signalled. It may be anything but a mutex.
/// The wait keeps a duplicate, so closing the handle while armed is safe. Auto-reset events and
/// semaphores are consumed and given back as spool's own are; see docs/windows.md for the limits.
inline detail::SystemSource handle(void* waitable) noexcept {
  // The value of every real handle fits in 32 bits.
  const auto value = reinterpret_cast<std::intptr_t>(waitable);
  const auto id = static_cast<int>(value);
  return {detail::SystemSource::Kind::handle, id == value ? id : -1};
}

/// Calls back on a worker when something is signalled or a time-out passes, and holds no thread
/// until then. One arming gives at most one callback, and the callbacks never overlap.
/// It also has wait_callbacks(), close() and a safe destructor: see detail/callback_handle.hpp.
class Wait : public detail::CallbackHandle {
 public:
  Wait() noexcept = default;
  template <detail::CallableWith<WaitResult> F>
  Wait(const Environment& environment, F&& callback) {
    create(environment, std::forward<F>(callback));
  }
  /// On Executor::shared().
  template <detail::CallableWith<WaitResult> F>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a Wait is not callable
  explicit Wait(F&& callback) : Wait(Environment{}, std::forward<F>(callback)) {}

  /// Replaces any earlier arming. False if the handle is inert.
  ///
  /// A signal that is already there wins over a zero time-out. Only a satisfied wait consumes a
  /// semaphore's count or an automatic event, and it gives that back if its callback is dropped.
  bool arm(const Event& event, Timeout timeout = Timeout::never()) const;
  bool arm(const Semaphore& semaphore, Timeout timeout = Timeout::never()) const;
  bool arm(const CancelToken& token, Timeout timeout = Timeout::never()) const;
  /// Any Task<T>, which is signalled when it ends.
  bool arm(const detail::TaskHandle& task, Timeout timeout = Timeout::never()) const;
  /// readable(fd), writable(fd), process_exit(pid) or handle(h). If the system refuses, as for a
  /// closed descriptor or an unknown process, it throws std::system_error and is left disarmed.
  bool arm(detail::SystemSource source, Timeout timeout = Timeout::never()) const;

  /// True if this stopped an arming. Callbacks that are already queued still run.
  bool disarm() const;
  /// Whether disarm() would stop an arming now.
  bool is_armed() const;

 private:
  void create(const Environment& environment, detail::Callback<WaitResult> callback);
};

}  // namespace spool
