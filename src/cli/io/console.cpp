#include "cli/io/console.hpp"

#include <system_error>
#include <utility>

#include "cli/io/words.hpp"
#include "os/terminal.hpp"

namespace spool::cli {

bool Console::can_show_status() { return os::can_redraw_line(os::standard_error); }

int Console::columns() { return os::terminal_columns(os::standard_error).value_or(80); }

void Console::say(std::string_view message) {
  const base::ScopedLock lock(mutex_);
  print("spool: " + printable(message) + '\n', status_);
}

void Console::list(std::string_view item) {
  const base::ScopedLock lock(mutex_);
  print("  " + printable(item) + '\n', status_);
}

void Console::show_status(std::string status) {
  const base::ScopedLock lock(mutex_);
  if (status != status_) print({}, std::move(status));
}

// In one write, so that the lines of shards that share a log do not mix.
void Console::print(const std::string& lines, std::string status) {
  constexpr const char* erase_line = "\r\x1b[K";
  const std::string text = (status_.empty() ? "" : erase_line) + lines + status;
  try {
    os::write_text(os::standard_error, text);
  } catch (const std::system_error&) {
    // There is nowhere left to say so.
  }
  status_ = std::move(status);
}

}  // namespace spool::cli
