#include "os/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>

namespace spool::os {
namespace {

FileStamp stamp_from(const struct stat& status) {
  FileStamp::Kind kind = FileStamp::Kind::stream;
  if (S_ISREG(status.st_mode)) kind = FileStamp::Kind::regular;
  if (S_ISDIR(status.st_mode)) kind = FileStamp::Kind::folder;
  return {kind,
          status.st_dev,
          status.st_ino,
          static_cast<std::uint64_t>(status.st_size),
          {status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
          {status.st_ctim.tv_sec, status.st_ctim.tv_nsec},
          {status.st_nlink, status.st_mode, status.st_uid, status.st_gid}};
}

}  // namespace

Fd open_for_reading(const std::filesystem::path& path) {
  return checked_fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY),
                    "cannot open a file");
}

bool is_read_only(int fd) noexcept { return (::fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY; }

FileStamp stamp_of(int fd) {
  struct stat status {};
  if (::fstat(fd, &status) != 0) throw_errno("cannot examine a file");
  return stamp_from(status);
}

std::optional<FileStamp> stamp_at(const std::filesystem::path& path) noexcept {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return stamp_from(status);
}

std::filesystem::path current_name(int fd) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fd), ignored);
}

std::string extended_attributes(int fd) {
  const auto whole = [](const auto& read) {
    std::string text(static_cast<std::size_t>(std::max<ssize_t>(read(nullptr, 0), 0)), '\0');
    if (!text.empty() && read(text.data(), text.size()) < 0) text.clear();
    return text;
  };
  const std::string names =
      whole([&](char* into, std::size_t size) { return ::flistxattr(fd, into, size); });
  std::string all;
  for (std::size_t at = 0; at < names.size();) {
    const std::string name = &names[at];
    at += name.size() + 1;
    all += name + '\0';
    all += whole(
        [&](char* into, std::size_t size) { return ::fgetxattr(fd, name.c_str(), into, size); });
    all += '\0';
  }
  return all;
}

std::optional<std::size_t> read_available(int fd, std::span<std::byte> buffer) {
  // O_NONBLOCK would show in the descriptor's duplicates, which are not ours to change.
  pollfd watch{.fd = fd, .events = POLLIN, .revents = 0};
  if (::poll(&watch, 1, 0) <= 0) return std::nullopt;
  const ssize_t size = ::read(fd, buffer.data(), buffer.size());
  if (size >= 0) return static_cast<std::size_t>(size);
  if (errno == EAGAIN || errno == EINTR) return std::nullopt;
  throw_errno("cannot read a stream");
}

std::size_t read_at(int fd, std::uint64_t offset, std::span<std::byte> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t size =
        ::pread(fd, &buffer[filled], buffer.size() - filled, static_cast<off_t>(offset + filled));
    if (size == 0) break;
    if (size < 0 && errno != EINTR) throw_errno("cannot read a file");
    if (size > 0) filled += static_cast<std::size_t>(size);
  }
  return filled;
}

std::size_t descriptor_limit() noexcept {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

}  // namespace spool::os
