#include "os/terminal.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <initializer_list>
#include <span>
#include <string_view>

#include "os/fd.hpp"

namespace spool::os {

bool is_terminal(int fd) noexcept { return ::isatty(fd) == 1; }

bool can_redraw_line(int fd) noexcept {
  const char* const kind = std::getenv("TERM");
  return is_terminal(fd) && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::optional<int> terminal_columns(int fd) noexcept {
  winsize size{};
  if (::ioctl(fd, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

void write_text(int fd, std::string_view text) { write_all(fd, std::as_bytes(std::span(text))); }

void fill_closed_streams() noexcept {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // It is opened in the wrong direction, so that using it fails as using a closed one would.
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace spool::os
