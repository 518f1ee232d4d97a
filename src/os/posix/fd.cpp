#include "os/fd.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace spool::os {
namespace {

void wait_for_event(int fd, short event) noexcept {
  pollfd request{.fd = fd, .events = event, .revents = 0};
  ::poll(&request, 1, -1);
}

}  // namespace

void Fd::reset(int fd) noexcept {
  // Linux frees the number even when close reports an error, so there is nothing to retry.
  if (fd_ >= 0) ::close(fd_);
  fd_ = fd;
}

void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

Fd checked_fd(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return Fd(result);
}

Fd duplicate(int fd) {
  return checked_fd(::fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
                    "cannot duplicate a descriptor");
}

void write_all(int fd, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      wait_for_event(fd, POLLOUT);
    } else if (errno != EINTR) {
      throw_errno("cannot write");
    }
  }
}

void wait_until_readable(int fd) noexcept { wait_for_event(fd, POLLIN); }

}  // namespace spool::os
