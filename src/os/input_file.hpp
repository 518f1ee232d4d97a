#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "os/clock.hpp"
#include "os/fd.hpp"
#include "os/poller.hpp"

// Files that are only read. Failures throw std::system_error.

namespace spool::os {

/// What the file system records about a file.
struct FileStamp {
  enum class Kind { regular, folder, stream };
  struct Time {
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;
    bool operator==(const Time&) const = default;
  };
  /// What can change without a change to the contents.
  struct Attributes {
    std::uint64_t links = 0;
    std::uint32_t permissions = 0;
    std::uint32_t owner = 0;
    std::uint32_t group = 0;
    bool operator==(const Attributes&) const = default;
  };

  bool is_same_file(const FileStamp& other) const noexcept {
    return kind == other.kind && device == other.device && inode == other.inode;
  }

  Kind kind = Kind::stream;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  Time modified{};        ///< Of the contents. A program can set it to anything.
  Time status_changed{};  ///< Of the contents, the attributes or the name. No program can set it.
  Attributes attributes{};
};

/// Close-on-exec. It does not wait for a named pipe's writer.
Fd open_for_reading(const std::filesystem::path& path);

bool is_read_only(int fd) noexcept;

FileStamp stamp_of(int fd);
/// Nothing if the path leads nowhere.
std::optional<FileStamp> stamp_at(const std::filesystem::path& path) noexcept;

/// Where an open file is now. It is only for comparing: the file may have been removed. Empty if
/// the system does not say.
std::filesystem::path current_name(int fd);

/// The names and values of a file's extended attributes, each ending in a NUL. It is only for
/// comparing, and empty if the system does not say.
std::string extended_attributes(int fd);

/// Reads what a stream has now, and gives its size: 0 at the end, nothing if more is yet to come.
std::optional<std::size_t> read_available(int fd, std::span<std::byte> buffer);

/// Says when to call read_available() again. Windows cannot wait for a pipe to become readable
/// without a thread, so there it says so after a millisecond.
class StreamWatch {
 public:
  /// What to wait on now.
  int next_fd(int stream) {
    if (!has_handles) return stream;
    if (!alarm_) alarm_.emplace(Clock::monotonic);
    alarm_->set(read_clock(Clock::monotonic) + 1'000'000);
    return alarm_->fd();
  }

 private:
  std::optional<Alarm> alarm_;
};

/// Fills `buffer` from an offset, and gives the size read. That is less than the buffer's only if
/// the file ends. It moves the file's position only on Windows.
std::size_t read_at(int fd, std::uint64_t offset, std::span<std::byte> buffer);

/// How many descriptors this process may have open.
std::size_t descriptor_limit() noexcept;

}  // namespace spool::os
