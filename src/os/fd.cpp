#include "os/fd.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace spool::os {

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
                    "spool: cannot duplicate a descriptor");
}

}  // namespace spool::os
