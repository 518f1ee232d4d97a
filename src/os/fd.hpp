#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>

namespace spool::os {

#ifdef _WIN32
inline constexpr bool has_handles = true;
#else
inline constexpr bool has_handles = false;
#endif

/// Owns a file descriptor, or none. On Windows, a descriptor in src/os is always the value of a
/// kernel handle, and never one of the C runtime's numbers.
class Fd {
 public:
  Fd() noexcept = default;
  explicit Fd(int fd) noexcept : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept {
    reset(other.release());
    return *this;
  }
  ~Fd() { reset(); }

  int get() const noexcept { return fd_; }
  explicit operator bool() const noexcept { return fd_ >= 0; }
  [[nodiscard]] int release() noexcept { return std::exchange(fd_, -1); }
  void reset(int fd = -1) noexcept;

 private:
  int fd_ = -1;
};

/// Throws std::system_error for the current errno.
[[noreturn]] void throw_errno(const std::string& what);

/// Takes the result of a call that makes a descriptor. Throws std::system_error if it failed.
/// Only on POSIX systems.
Fd checked_fd(int result, const char* what);

/// A close-on-exec duplicate, never numbered like a standard stream. Throws std::system_error.
Fd duplicate(int fd);

/// Writes at the descriptor's position, and waits for room even if the descriptor is non-blocking.
/// Throws std::system_error.
void write_all(int fd, std::span<const std::byte> bytes);

/// Blocks until a read would not. It may return early.
void wait_until_readable(int fd) noexcept;

}  // namespace spool::os
