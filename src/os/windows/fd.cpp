#include "os/fd.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <locale>
#include <typeinfo>

#include "os/windows/win32.hpp"

namespace spool::os {
namespace {

// The standard library's system_category words its messages in the ANSI code page.
class Win32Category final : public std::error_category {
 public:
  const char* name() const noexcept override { return "win32"; }

  std::string message(int error) const override {
    std::array<wchar_t, 512> buffer{};
    const DWORD length = FormatMessageW(
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
        nullptr, static_cast<DWORD>(error), 0, buffer.data(), static_cast<DWORD>(buffer.size()),
        nullptr);
    std::string text = to_utf8({buffer.data(), length});
    text.erase(text.find_last_not_of(". \r\n") + 1);
    return text.empty() ? "Windows error " + std::to_string(error) : text;
  }

  std::error_condition default_error_condition(int error) const noexcept override {
    switch (error) {
      case ERROR_INVALID_HANDLE: return std::errc::bad_file_descriptor;
      case ERROR_PATH_NOT_FOUND: return std::errc::no_such_file_or_directory;
      case ERROR_OPERATION_ABORTED: return std::errc::operation_canceled;
      case ERROR_BROKEN_PIPE:
      case ERROR_NO_DATA: return std::errc::broken_pipe;
      default: return std::system_category().default_error_condition(error);
    }
  }
};

}  // namespace

std::error_code win32_error(DWORD error) noexcept {
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): running out of memory ends the program.
  static const auto& category = *new Win32Category;  // Static destructors may still report errors.
  return {static_cast<int>(error), category};
}

void throw_win32(DWORD error, const std::string& what) {
  throw std::system_error(win32_error(error), what);
}

Fd checked_handle(HANDLE result, const char* what) {
  if (Fd fd(to_fd(result)); fd) return fd;
  const DWORD error = GetLastError();
  throw_win32(error, what);
}

std::wstring to_utf16(std::string_view text) {
  const int size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  const int length = MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size);
  wide.resize(static_cast<std::size_t>(length));
  return wide;
}

std::string to_utf8(std::wstring_view text) {
  const int size = static_cast<int>(text.size());
  std::string narrow(text.size() * 3, '\0');
  const int length =
      WideCharToMultiByte(CP_UTF8, 0, text.data(), size, narrow.data(), size * 3, nullptr, nullptr);
  narrow.resize(static_cast<std::size_t>(length));
  return narrow;
}

#if _GLIBCXX_RELEASE < 13 && !defined(_UCRT)
// GCC 12 gives a std::filesystem::path out in UTF-8, but takes it in as Latin-1. Later versions use
// UTF-8 both ways, and so must we. The linker's --wrap sends codecvt<wchar_t, char>::do_in here,
// and any conversion that is not a path's goes on to the original.
using Codecvt = std::codecvt<wchar_t, char, std::mbstate_t>;
using Decode = Codecvt::result __thiscall(const Codecvt*, std::mbstate_t&, const char*, const char*,
                                          const char*&, wchar_t*, wchar_t*, wchar_t*&);
// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses the names.
extern "C" Decode __real__ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_;
extern "C" Codecvt::result __thiscall __wrap__ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_(
    const Codecvt* self, std::mbstate_t& state, const char* from, const char* from_end,
    const char*& from_next, wchar_t* to, wchar_t* to_end, wchar_t*& to_next) {
  if (std::strstr(typeid(*self).name(), "10filesystem") == nullptr) {
    return __real__ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_(self, state, from, from_end,
                                                                  from_next, to, to_end, to_next);
  }
  // A path makes room for the whole result first.
  const int length =
      MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, from, static_cast<int>(from_end - from),
                          to, static_cast<int>(to_end - to));
  from_next = length > 0 ? from_end : from;
  to_next = to + length;
  return from_next == from_end ? Codecvt::ok : Codecvt::error;
}
// NOLINTEND(bugprone-reserved-identifier)
#endif

void Fd::reset(int fd) noexcept {
  if (fd_ >= 0) CloseHandle(to_handle(fd_));
  fd_ = fd;
}

void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

Fd duplicate(int fd) {
  HANDLE copy = nullptr;
  // To DuplicateHandle, the value of "no handle" would mean this process.
  SetLastError(ERROR_INVALID_HANDLE);
  if (fd > 0) {
    DuplicateHandle(GetCurrentProcess(), to_handle(fd), GetCurrentProcess(), &copy, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
  }
  return checked_handle(copy, "cannot duplicate a handle");
}

void write_all(int fd, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1 << 24));
    DWORD written = 0;
    if (WriteFile(to_handle(fd), bytes.data(), size, &written, nullptr) == 0) {
      const DWORD error = GetLastError();
      throw_win32(error, "cannot write");
    }
    // A full pipe in non-blocking mode takes nothing, and offers no way to wait for room.
    if (written == 0) Sleep(1);
    bytes = bytes.subspan(written);
  }
}

void wait_until_readable(int fd) noexcept {
  // A read of no bytes blocks on an empty pipe, and returns at once from a file.
  char none = 0;
  DWORD count = 0;
  ReadFile(to_handle(fd), &none, 0, &count, nullptr);
}

}  // namespace spool::os
