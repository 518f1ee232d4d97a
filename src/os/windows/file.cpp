#include "os/file.hpp"

#include <span>

#include "base/text.hpp"
#include "os/input_file.hpp"
#include "os/windows/path.hpp"

namespace spool::os {
namespace {

std::optional<SizeAndTime> size_and_time_in(const FileStamp& stamp) {
  if (stamp.kind != FileStamp::Kind::regular) return std::nullopt;
  // Unsigned, so that a date past the year 2262 wraps instead of overflowing.
  const std::uint64_t modified =
      static_cast<std::uint64_t>(stamp.modified.seconds) * 1'000'000'000 +
      static_cast<std::uint64_t>(stamp.modified.nanoseconds);
  return SizeAndTime{stamp.size, static_cast<std::int64_t>(modified)};
}

}  // namespace

std::optional<SizeAndTime> size_and_time(const std::string& path) noexcept {
  const auto stamp = stamp_at(to_utf16(path));
  return stamp ? size_and_time_in(*stamp) : std::nullopt;
}

std::optional<SizeAndTime> size_and_time(int fd) noexcept {
  try {
    return size_and_time_in(stamp_of(fd));
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

bool is_folder(const std::filesystem::path& path) noexcept {
  const auto stamp = stamp_at(path);
  return stamp && stamp->kind == FileStamp::Kind::folder;
}

bool is_pipe_or_device(const std::filesystem::path& path) noexcept {
  const auto stamp = stamp_at(path);
  return stamp && stamp->kind == FileStamp::Kind::stream;
}

bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other) noexcept {
  const auto first = stamp_at(one);
  const auto second = stamp_at(other);
  if (!first || !second || first->kind == FileStamp::Kind::stream) return false;
  if (first->inode != 0) return first->is_same_file(*second);
  return without_case(to_utf8(absolute_path(one).native())) ==
         without_case(to_utf8(absolute_path(other).native()));
}

bool is_present(const std::filesystem::path& path) noexcept { return stamp_at(path).has_value(); }

Fd open_regular_file(const std::string& path) noexcept {
  return size_and_time(path) ? open_path(path, GENERIC_READ, OPEN_EXISTING) : Fd();
}

std::string read_range(int fd, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  try {
    bytes.resize(read_at(fd, offset, std::as_writable_bytes(std::span(bytes))));
  } catch (const std::system_error&) {
    bytes.clear();
  }
  return bytes;
}

Fd open_for_appending(const std::string& path) {
  Fd file =
      open_path(path, GENERIC_READ | FILE_APPEND_DATA, OPEN_ALWAYS, FILE_FLAG_OPEN_REPARSE_POINT);
  if (!file) throw_last_error("open");
  if (!size_and_time(file.get())) throw_win32(ERROR_INVALID_PARAMETER, "open");
  return file;
}

Fd open_for_writing(const std::string& path) {
  if (base::lower_case(path) == "nul") {
    return checked_handle(CreateFileW(L"NUL", GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                      nullptr, OPEN_EXISTING, 0, nullptr),
                          "open");
  }
  Fd file = open_path(path, GENERIC_WRITE, CREATE_ALWAYS);
  if (!file) throw_last_error("open");
  return file;
}

bool may_write_in(const std::string& folder) noexcept {
  return open_path(folder, FILE_ADD_FILE, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS) ||
         GetLastError() != ERROR_ACCESS_DENIED;
}

std::optional<std::uint64_t> file_size_limit() noexcept { return std::nullopt; }

bool is_over_quota(std::error_code error) noexcept {
  constexpr DWORD disk_quota_exceeded = 1295;  // MinGW has no name for it.
  return error == win32_error(disk_quota_exceeded);
}

}  // namespace spool::os
