#include "cli/output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

namespace spool::cli {

Output::Output(const std::string& path)
    : name_(path == "-" ? "standard output" : path),
      fd_(path == "-" ? STDOUT_FILENO : ::open(path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC)),
      terminal_(fd_ >= 0 && ::isatty(fd_) == 1) {
  if (fd_ < 0) fail();
}

Output::~Output() {
  if (fd_ != STDOUT_FILENO) ::close(fd_);
}

void Output::write(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {  // Whoever started us left the pipe non-blocking.
      pollfd request{.fd = fd_, .events = POLLOUT, .revents = 0};
      ::poll(&request, 1, -1);
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void Output::fail() const {
  const int error = errno;
  throw OutputError(error, std::generic_category(), "cannot write to " + name_);
}

void fill_closed_streams() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Open the wrong way round, so that using it still fails as a closed one would.
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace spool::cli
