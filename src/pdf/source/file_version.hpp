#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

#include "os/input_file.hpp"

// Failures to read throw std::system_error.

namespace spool::pdf::detail {

/// Tells whether a regular file still has the contents that it had, at a cost that does not grow
/// with its size.
///
/// The size and the modification time are not enough, because a writer can keep the one and put the
/// other back. Every write also moves the status-change time, which nobody can put back. But so do
/// renaming, removing, linking, chmod, chown and setxattr, which are harmless. When that time has
/// moved, a small file is compared whole, and a large one must show such a cause. A write could
/// hide behind that, or behind a coarse file time. So the first and last bytes, where a PDF keeps
/// its identifier and its table of objects, are always compared too.
class FileVersion {
 public:
  explicit FileVersion(int file);

  /// `file` may have been opened anew. Harmless changes are remembered for the next call.
  [[nodiscard]] bool matches(int file);

  const os::FileStamp& stamp() const { return stamp_; }

 private:
  bool accept_status_change(int file);

  os::FileStamp stamp_;
  std::filesystem::path name_;
  std::size_t hash_of_tags_;  // The extended attributes.
  std::size_t hash_of_ends_;
  std::optional<std::size_t> hash_of_small_file_;
};

/// Reads the whole file. The hash is only for comparing within this process.
std::size_t hash_of_contents(int file);

}  // namespace spool::pdf::detail
