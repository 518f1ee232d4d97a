#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "os/fd.hpp"

// Files and folders that a batch or the command examines, appends to or writes in place. Use these
// and not the operations of std::filesystem, which under MinGW fail on long paths and network
// paths, and open devices.

namespace spool::os {

/// Tells one state of a file from another without reading it.
struct SizeAndTime {
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;
  bool operator==(const SizeAndTime&) const = default;
};

/// Nothing unless there is a regular file.
std::optional<SizeAndTime> size_and_time(const std::string& path) noexcept;
std::optional<SizeAndTime> size_and_time(int fd) noexcept;

// These three follow links.
bool is_folder(const std::filesystem::path& path) noexcept;
bool is_pipe_or_device(const std::filesystem::path& path) noexcept;
/// False for a pipe or a device.
bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other) noexcept;

/// Whether anything has this name. On Linux even a broken link counts.
bool is_present(const std::filesystem::path& path) noexcept;

/// A symbolic link or a junction, whether or not it leads anywhere.
bool is_link(const std::string& path);

/// Empty if `path` is, or if the current folder is needed and has gone.
std::filesystem::path absolute_path(const std::filesystem::path& path);

/// Makes a folder and those above it, unless they exist. Throws std::system_error.
void make_folders(const std::string& folder);

struct FolderEntry {
  enum class Kind {
    folder,  ///< Never a link or a junction, so a walk cannot go round in circles.
    file,    ///< A regular file, a link to one, or a broken link.
    other,
  };
  std::string name;
  std::function<Kind()> kind;  ///< It may cost a system call.
};

/// Calls `visit` with each entry but "." and "..", in any order, until it returns false.
std::error_code list_folder(const std::string& folder,
                            const std::function<bool(const FolderEntry&)>& visit);

/// Opens a regular file to read, or gives no descriptor. It leaves a named pipe unopened, as
/// opening one would disturb its writer.
Fd open_regular_file(const std::string& path) noexcept;

/// Up to `size` bytes from `offset`; fewer at the end of the file, and none after an error. It does
/// not move the file's position.
std::string read_range(int fd, std::uint64_t offset, std::size_t size);

/// Opens a regular file to read and to append to, and makes it if it is missing. It follows no
/// link. Throws std::system_error.
Fd open_for_appending(const std::string& path);

/// Opens a file, a named pipe or a device as a shell's ">" does, so it waits for a pipe's reader.
/// Throws std::system_error.
Fd open_for_writing(const std::string& path);

/// False if the folder exists and the system says that this process may not make files in it.
bool may_write_in(const std::string& folder) noexcept;

/// The size of the largest file that this process may write, if there is a limit.
std::optional<std::uint64_t> file_size_limit() noexcept;

/// True for the error of a disk quota, which std::errc has no name for.
bool is_over_quota(std::error_code error) noexcept;

/// The characters that may stand between the steps of a path.
inline constexpr const char* path_separators = has_handles ? "/\\" : "/";

/// Equal for names that differ only in the case of their letters.
std::string without_case(std::string_view name);
/// Whether such names are one file in this folder. To find out, it may make a file and remove it.
bool ignores_case(const std::string& folder);

/// Why no file can have this relative path, whose steps are joined by "/". Empty if one can.
std::string why_name_is_refused(std::string_view name);

/// On Windows, where shells leave this to programs: the paths that match * and ? in `path`, sorted.
/// Elsewhere, and if none matches, it gives the path itself.
std::vector<std::string> expand_wildcards(const std::string& path);

}  // namespace spool::os
