#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "cli/words.hpp"

namespace spool::cli {

bool Console::can_show_status() {
  const char* const terminal = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) == 1 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

int Console::columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void Console::say(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  print("spool: " + printable(message) + '\n', status_);
}

void Console::list(std::string_view item) {
  const std::scoped_lock lock(mutex_);
  print("  " + printable(item) + '\n', status_);
}

void Console::show_status(std::string status) {
  const std::scoped_lock lock(mutex_);
  if (status != status_) print({}, std::move(status));
}

// In one write, so that the lines of shards that share a log do not mix.
void Console::print(const std::string& lines, std::string status) {
  constexpr const char* erase_line = "\r\x1b[K";
  const std::string text = (status_.empty() ? "" : erase_line) + lines + status;
  std::fwrite(text.data(), 1, text.size(), stderr);
  status_ = std::move(status);
}

}  // namespace spool::cli
