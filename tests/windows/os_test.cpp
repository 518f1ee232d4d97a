// Files, the console and child processes.

#include <gtest/gtest.h>

#include <array>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "os/atomic_file.hpp"
#include "os/child_process.hpp"
#include "os/input_file.hpp"
#include "os/windows/win32.hpp"

namespace spool::test {
namespace {

TEST(JobMemoryLimit, IsTheNearestThatTheWordSizeHolds) {
  constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30U;
  constexpr bool narrow = sizeof(SIZE_T) == 4;
  EXPECT_EQ(os::job_memory_limit(1), gibibyte / 32);
  EXPECT_EQ(os::job_memory_limit(gibibyte), gibibyte);
  EXPECT_EQ(os::job_memory_limit(4 * gibibyte), 4 * gibibyte - (narrow ? 4096 : 0));
  EXPECT_EQ(os::job_memory_limit(9 * gibibyte), narrow ? 4 * gibibyte - 4096 : 9 * gibibyte);
}

TEST(ChildProcess, RunsInTheSystemFolder) {
  std::array<wchar_t, MAX_PATH> system{};
  GetSystemDirectoryW(system.data(), MAX_PATH);
  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  ASSERT_TRUE(CreatePipe(&read_end, &write_end, nullptr, 0));
  const os::Fd commands(os::to_fd(read_end));
  const os::Fd writer(os::to_fd(write_end));
  const std::string script =
      "if /i \"%CD%\"==\"" + os::to_utf8(system.data()) + "\" (exit 7) else (exit 8)\r\n";
  os::write_all(writer.get(), std::as_bytes(std::span(script)));

  os::ChildProcess shell(
      {.program = std::filesystem::path(system.data()) / "cmd.exe", .channel_fd = commands.get()});
  EXPECT_EQ(shell.reap(), "exited with status 7");
}

TEST(ReadAt, PostsNothingToTheCompletionPortOfTheHandle) {
  const std::filesystem::path path = std::filesystem::temp_directory_path() / os::unique_word();
  const os::Fd file = os::checked_handle(
      CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, CREATE_NEW,
                  FILE_FLAG_OVERLAPPED | FILE_FLAG_DELETE_ON_CLOSE, nullptr),
      "open");
  HANDLE handle = os::to_handle(file.get());
  const os::Fd port = os::checked_handle(CreateIoCompletionPort(handle, nullptr, 1, 0), "port");
  const auto next_packet = [&](DWORD milliseconds) {
    DWORD size = 0;
    ULONG_PTR key = 0;
    OVERLAPPED* packet = nullptr;
    GetQueuedCompletionStatus(os::to_handle(port.get()), &size, &key, &packet, milliseconds);
    return packet;
  };
  OVERLAPPED write{};
  WriteFile(handle, "abcdef", 6, nullptr, &write);
  ASSERT_EQ(next_packet(INFINITE), &write);

  std::string text(10, '\0');
  text.resize(os::read_at(file.get(), 2, std::as_writable_bytes(std::span(text))));
  EXPECT_EQ(text, "cdef");
  EXPECT_EQ(next_packet(0), nullptr);
}

TEST(ReadAvailable, GivesWhatIsTypedAtAConsoleAsUtf8UntilCtrlZ) {
  FreeConsole();
  ASSERT_TRUE(AllocConsole());
  const os::Fd console = os::checked_handle(
      CreateFileW(L"CONIN$", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                  nullptr, OPEN_EXISTING, 0, nullptr),
      "open");
  // Without line editing, which in Wine drops Ctrl-Z.
  ASSERT_TRUE(SetConsoleMode(os::to_handle(console.get()), 0));
  const auto type_and_read = [&](std::wstring_view keys) {
    for (const wchar_t key : keys) {
      INPUT_RECORD press{};
      press.EventType = KEY_EVENT;
      press.Event.KeyEvent.bKeyDown = TRUE;
      press.Event.KeyEvent.wRepeatCount = 1;
      press.Event.KeyEvent.uChar.UnicodeChar = key;
      DWORD written = 0;
      EXPECT_TRUE(WriteConsoleInputW(os::to_handle(console.get()), &press, 1, &written));
    }
    std::string text(100, '\0');
    text.resize(os::read_available(console.get(), std::as_writable_bytes(std::span(text))).value());
    return text;
  };
  EXPECT_EQ(type_and_read(L"caf\u00e9 \u65e5\r"), "caf\u00e9 \u65e5\r");
  EXPECT_EQ(type_and_read(L"\x1A"), "");
  FreeConsole();
}

}  // namespace
}  // namespace spool::test
