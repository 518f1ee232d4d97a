#pragma once

// <windows.h>, and what all the files of this folder need beside it.

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "os/fd.hpp"

namespace spool::os {

// A descriptor is the value of a kernel handle. Windows guarantees that this fits in 32 bits.
inline HANDLE to_handle(int fd) noexcept { return LongToHandle(fd); }
/// Both of Win32's ways to say "no handle" become -1.
inline int to_fd(HANDLE handle) noexcept { return handle != nullptr ? HandleToLong(handle) : -1; }

/// A Win32 error. It compares equal to the nearest std::errc, and its message is in UTF-8.
std::error_code win32_error(DWORD error = GetLastError()) noexcept;
/// Throws std::system_error.
[[noreturn]] void throw_win32(DWORD error, const std::string& what);
/// Throws std::system_error for the last error.
[[noreturn]] inline void throw_last_error(const char* what) {
  const DWORD error = GetLastError();
  throw_win32(error, what);
}
/// The same, except that each of the ways to run out of memory is std::errc::not_enough_memory.
[[noreturn]] inline void throw_memory_error(const char* what) {
  const DWORD error = GetLastError();
  const bool exhausted = error == ERROR_COMMITMENT_LIMIT || error == ERROR_NOT_ENOUGH_QUOTA;
  throw_win32(exhausted ? ERROR_NOT_ENOUGH_MEMORY : error, what);
}
/// Takes the result of a call that makes a handle. Throws std::system_error if it failed.
Fd checked_handle(HANDLE result, const char* what);

/// Between UTF-8 and UTF-16. Whatever is not valid becomes U+FFFD.
std::wstring to_utf16(std::string_view text);
std::string to_utf8(std::wstring_view text);

/// A function of a loaded system library that older versions of Windows lack, or null.
template <class Function>
Function* find_function(const wchar_t* library, const char* name) noexcept {
  const FARPROC address = GetProcAddress(GetModuleHandleW(library), name);
  return reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(address));
}

struct SectionFacts {
  ULONG attributes = 0;
  std::uint64_t size = 0;
};
/// Nothing unless it is a section. GetFileType cannot tell: Wine takes a section for a file.
std::optional<SectionFacts> section_facts(int fd) noexcept;

CRITICAL_SECTION* loader_lock() noexcept;
/// Whether this thread is in a DllMain or a TLS callback. No thread can start or end meanwhile.
bool holds_loader_lock() noexcept;
/// Whether ExitProcess has ended all the other threads, which may have held any lock.
bool is_last_thread() noexcept;
/// Lets this thread be the one that tells on_fork_in_child's hooks of the end of the process.
void listen_for_process_end() noexcept;

/// How many CPUs' worth, rounded up, a job's CPU rate control allows. None unless it is a cap.
std::optional<int> job_cpu_limit(DWORD flags, DWORD rate, int machine_cpus) noexcept;
/// The nearest limit that a job can be given. In a 32-bit program that is less than 4 GiB.
SIZE_T job_memory_limit(std::uint64_t wanted) noexcept;

/// How the name of the desktop of confined children starts.
inline constexpr std::wstring_view confined_desktop_prefix = L"spool-workers-";
/// Puts a token at low integrity. It needs TOKEN_ADJUST_DEFAULT.
bool lower_integrity(HANDLE token) noexcept;
/// The name of a window station or a desktop. Empty if the system does not say.
std::wstring user_object_name(HANDLE object);

}  // namespace spool::os
