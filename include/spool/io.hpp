#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <system_error>
#include <utility>

#include <spool/detail/callback.hpp>
#include <spool/detail/callback_handle.hpp>
#include <spool/environment.hpp>

struct _OVERLAPPED;  // NOLINT(bugprone-reserved-identifier): the name in <windows.h>

namespace spool {

struct IoOptions {
  /// Where in a file. Pipes and sockets ignore it.
  std::uint64_t offset = 0;
  /// Comes back in the IoResult, to tell operations apart.
  void* context = nullptr;
};

struct IoResult {
  /// Its value is a Win32 error number. After cancel() it equals std::errc::operation_canceled.
  std::error_code error{};
  std::size_t bytes = 0;
  void* context = nullptr;
};

/// Only on Windows: calls back as each overlapped operation on a file, pipe or socket ends. An
/// operation that fails at once is called back too. One Io's callbacks never overlap.
///
/// Keep an operation's buffer until its callback, or until the Io is closed. close(), the
/// destructor and its group cancel the operations, and wait until Windows has let go of their
/// buffers. Those operations are not called back. A shutdown of the executor only ends callbacks.
/// It also has wait_callbacks(), close() and a safe destructor: see detail/callback_handle.hpp.
class Io : public detail::CallbackHandle {
 public:
  Io() noexcept = default;
  /// `handle` was opened for overlapped I/O, and without FILE_SKIP_COMPLETION_PORT_ON_SUCCESS. It
  /// stays yours to close. Windows lets it be bound only once. Throws std::system_error, as it
  /// always does on other systems.
  template <detail::CallableWith<const IoResult&> F>
  Io(const Environment& environment, void* handle, F&& callback) {
    create(environment, handle, std::forward<F>(callback));
  }

  /// ReadFile and WriteFile. Like start(), they do nothing and return false if the Io is inert.
  /// They throw std::length_error for a buffer of 4 GiB or more.
  bool read(std::span<std::byte> buffer, IoOptions options = {}) const;
  bool write(std::span<const std::byte> buffer, IoOptions options = {}) const;

  /// Any other operation. `begin` runs at once, makes one call with the OVERLAPPED* that it is
  /// given, and returns whether that succeeded, as in `return ConnectNamedPipe(pipe, overlapped);`.
  /// ERROR_PIPE_CONNECTED counts as a success. It may throw only before it has made the call.
  template <detail::CallableWith<_OVERLAPPED*> F>
  bool start(F&& begin, IoOptions options = {}) const {
    return start_operation(
        [&](_OVERLAPPED* overlapped) { return begin(overlapped) ? 0 : last_error(); }, options);
  }

  /// Asks the pending operations to end, and does not wait. Each is still called back.
  void cancel() const;

 protected:
  /// `begin` returns 0 or a Win32 error number.
  bool start_operation(const std::function<std::uint32_t(_OVERLAPPED*)>& begin,
                       IoOptions options) const;

 private:
  void create(const Environment& environment, void* handle,
              detail::Callback<const IoResult&> callback);
  static std::uint32_t last_error() noexcept;
};

}  // namespace spool
