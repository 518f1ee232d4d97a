#include "os/terminal.hpp"

#include <atomic>
#include <span>

#include "os/poller.hpp"
#include "os/self.hpp"
#include "os/signals.hpp"
#include "os/windows/win32.hpp"

namespace spool::os {
namespace {

std::atomic<int> stop_event{-1};
std::atomic<int> stop_status{0};

// It runs on a thread that the system makes for it.
BOOL WINAPI on_console_event(DWORD event) {
  // The statuses are those for SIGINT and SIGTERM, so that scripts need only one rule.
  const bool from_keyboard = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  stop_status.store(from_keyboard ? 130 : 143);
  SetEvent(to_handle(stop_event.load()));
  // After any other event, the system ends the process as soon as this returns.
  if (!from_keyboard) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

const int standard_input = to_fd(GetStdHandle(STD_INPUT_HANDLE));
const int standard_output = to_fd(GetStdHandle(STD_OUTPUT_HANDLE));
const int standard_error = to_fd(GetStdHandle(STD_ERROR_HANDLE));

bool is_terminal(int fd) noexcept {
  DWORD mode = 0;
  return GetConsoleMode(to_handle(fd), &mode) != 0;
}

bool can_redraw_line(int fd) noexcept {
  DWORD mode = 0;
  return GetConsoleMode(to_handle(fd), &mode) != 0 &&
         SetConsoleMode(to_handle(fd), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::optional<int> terminal_columns(int fd) noexcept {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(to_handle(fd), &screen) == 0) return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

void write_text(int fd, std::string_view text) {
  if (!is_terminal(fd)) return write_all(fd, std::as_bytes(std::span(text)));
  const std::wstring wide = to_utf16(text);
  for (std::wstring_view rest = wide; !rest.empty();) {
    DWORD written = 0;
    if (WriteConsoleW(to_handle(fd), rest.data(), static_cast<DWORD>(rest.size()), &written,
                      nullptr) == 0) {
      throw_last_error("cannot write");
    }
    rest.remove_prefix(written);
  }
}

// A program that loads us as a DLL may have another C runtime. If it redirects its standard error,
// our runtime keeps the closed handle, whose value may by then be that of some other file.
void print_error_line(const std::string& line) noexcept {
  try {
    if (!library_path().empty()) {
      return write_text(to_fd(GetStdHandle(STD_ERROR_HANDLE)), line + "\r\n");
    }
    std::fprintf(stderr, "%s\n", line.c_str());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nowhere to say it.
  }
}

// A missing stream has no handle, so no file can take its place.
void fill_closed_streams() noexcept {}

// Such a write is an error already.
void ignore_write_signals() noexcept {}

StopSignals::StopSignals() : fd_(duplicate(Flag().fd())) {
  stop_event.store(duplicate(fd_.get()).release());  // The handler may run until the very end.
  SetConsoleCtrlHandler(nullptr, FALSE);             // A parent may have turned Ctrl-C off.
  if (SetConsoleCtrlHandler(on_console_event, TRUE) == 0) {
    throw_last_error("cannot watch for Ctrl-C");
  }
}

std::optional<int> StopSignals::take_exit_status() const noexcept {
  ResetEvent(to_handle(fd_.get()));
  const int status = stop_status.exchange(0);
  return status != 0 ? std::optional(status) : std::nullopt;
}

}  // namespace spool::os
