#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include "os/fd.hpp"

// Files that are only read. Failures throw std::system_error.

namespace spool::os {

/// Enough about a file to tell that it has been changed or replaced.
struct FileStamp {
  enum class Kind { regular, folder, stream };
  Kind kind = Kind::stream;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::int64_t modified_seconds = 0;
  std::int64_t modified_nanoseconds = 0;
  bool operator==(const FileStamp&) const = default;
};

/// Close-on-exec. It does not wait for a named pipe's writer.
Fd open_for_reading(const std::filesystem::path& path);

bool is_read_only(int fd) noexcept;

FileStamp stamp_of(int fd);
/// Nothing if the path leads nowhere.
std::optional<FileStamp> stamp_at(const std::filesystem::path& path) noexcept;

/// Reads what a stream has now, and gives its size: 0 at the end, nothing if more is yet to come.
std::optional<std::size_t> read_available(int fd, std::span<std::byte> buffer);

/// Reads from the start of a file without moving its position, and gives the size read.
std::size_t read_from_start(int fd, std::span<std::byte> buffer);

/// Fills `buffer` from an offset without moving the file's position, and gives the size read. That
/// is less than the buffer's only if the file ends.
std::size_t read_at(int fd, std::uint64_t offset, std::span<std::byte> buffer);

/// How many descriptors this process may have open.
std::size_t descriptor_limit() noexcept;

}  // namespace spool::os
