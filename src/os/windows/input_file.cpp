#include "os/input_file.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "os/terminal.hpp"
#include "os/windows/path.hpp"

namespace spool::os {
namespace {

FileStamp::Time since_1970(LARGE_INTEGER time) {
  constexpr std::int64_t ticks_per_second = 10'000'000;
  constexpr std::int64_t seconds_before_1970 = 11'644'473'600;
  return {time.QuadPart / ticks_per_second - seconds_before_1970,
          time.QuadPart % ticks_per_second * 100};
}

DWORD size_of_one_read(std::size_t wanted) {
  return static_cast<DWORD>(std::min<std::size_t>(wanted, 1 << 24));
}

// ReadFile would give the console's code page, which is seldom UTF-8.
std::size_t read_console(int fd, std::span<std::byte> buffer) {
  constexpr std::size_t most_bytes_per_unit = 3;
  std::wstring typed(std::min<std::size_t>(buffer.size() / most_bytes_per_unit, 8192), L'\0');
  DWORD count = 0;
  if (ReadConsoleW(to_handle(fd), typed.data(), static_cast<DWORD>(typed.size()), &count,
                   nullptr) == 0) {
    throw_last_error("cannot read the console");
  }
  typed.resize(count);
  constexpr wchar_t ctrl_z = 0x1A;
  if (typed.starts_with(ctrl_z)) return 0;
  const std::string text = to_utf8(typed);
  std::memcpy(buffer.data(), text.data(), text.size());
  return text.size();
}

}  // namespace

Fd open_for_reading(const std::filesystem::path& path) {
  Fd file =
      open_path(to_utf8(path.native()), GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (file) return file;
  // No file has such a name, as with a wildcard that matched nothing.
  if (GetLastError() == ERROR_INVALID_NAME) SetLastError(ERROR_FILE_NOT_FOUND);
  throw_last_error("cannot open a file");
}

// A Channel gives a child only the right to read a file, whatever rights the handle has.
bool is_read_only(int /*fd*/) noexcept { return true; }

FileStamp stamp_of(int fd) {
  const DWORD type = GetFileType(to_handle(fd));
  if (type == FILE_TYPE_PIPE || type == FILE_TYPE_CHAR) return {};
  BY_HANDLE_FILE_INFORMATION file{};
  FILE_BASIC_INFO basic{};
  if (GetFileInformationByHandle(to_handle(fd), &file) == 0 ||
      GetFileInformationByHandleEx(to_handle(fd), FileBasicInfo, &basic, sizeof basic) == 0) {
    throw_last_error("cannot examine a file");
  }
  // FAT has none, and the shorter id in `file` changes there when the file is moved.
  FILE_ID_INFO reported{};
  GetFileInformationByHandleEx(to_handle(fd), FileIdInfo, &reported, sizeof reported);
  const FileId id = file_id(fd, reported);
  const bool is_folder = (file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return {.kind = is_folder ? FileStamp::Kind::folder : FileStamp::Kind::regular,
          .device = id.device,
          .inode = id.inode,
          .size = std::uint64_t{file.nFileSizeHigh} << 32U | file.nFileSizeLow,
          .modified = since_1970(basic.LastWriteTime),
          .status_changed = since_1970(basic.ChangeTime),
          .attributes = {.links = file.nNumberOfLinks, .permissions = file.dwFileAttributes}};
}

std::optional<FileStamp> stamp_at(const std::filesystem::path& path) noexcept {
  try {
    const std::string name = to_utf8(path.native());
    // Opening a named pipe, even only to examine it, would use up its connection.
    if (system_path(name).starts_with(LR"(\\.\)")) return FileStamp{};
    const Fd file =
        open_path(name, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (file) return stamp_of(file.get());
  } catch (const std::system_error&) {
    // It cannot be examined, which for the caller is the same.
  }
  return std::nullopt;
}

std::filesystem::path current_name(int fd) { return final_path(fd, FILE_NAME_NORMALIZED); }

std::string extended_attributes(int /*fd*/) { return {}; }

std::optional<std::size_t> read_available(int fd, std::span<std::byte> buffer) {
  if (is_terminal(fd)) return read_console(fd, buffer);
  DWORD count = size_of_one_read(buffer.size());
  DWORD waiting = 0;
  if (GetFileType(to_handle(fd)) == FILE_TYPE_PIPE &&
      PeekNamedPipe(to_handle(fd), nullptr, 0, nullptr, &waiting, nullptr) != 0) {
    if (waiting == 0) return std::nullopt;
    count = std::min(count, waiting);
  }
  if (ReadFile(to_handle(fd), buffer.data(), count, &count, nullptr) != 0 ||
      GetLastError() == ERROR_MORE_DATA) {
    // In a pipe, only a write of no bytes gives this. Its end is an error.
    if (count == 0 && waiting > 0) return std::nullopt;
    return count;
  }
  if (GetLastError() == ERROR_BROKEN_PIPE) return 0;
  throw_last_error("cannot read a stream");
}

std::size_t read_at(int fd, std::uint64_t offset, std::span<std::byte> buffer) {
  // The caller's handle may be an overlapped one, so each read signals an event of ours. The low
  // bit keeps the read from posting to a completion port that the handle is bound to.
  const Flag ended;
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    OVERLAPPED place{};
    place.hEvent = to_handle(ended.fd() | 1);
    place.Offset = static_cast<DWORD>(offset + filled);
    place.OffsetHigh = static_cast<DWORD>((offset + filled) >> 32U);
    DWORD count = 0;
    BOOL done = ReadFile(to_handle(fd), &buffer[filled], size_of_one_read(buffer.size() - filled),
                         &count, &place);
    if (done == 0 && GetLastError() == ERROR_IO_PENDING) {
      done = GetOverlappedResult(to_handle(fd), &place, &count, TRUE);
    }
    if (done == 0 && GetLastError() != ERROR_HANDLE_EOF) throw_last_error("cannot read a file");
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

std::size_t descriptor_limit() noexcept { return std::size_t{1} << 24U; }

}  // namespace spool::os
