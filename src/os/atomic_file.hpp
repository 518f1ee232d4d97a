#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "os/fd.hpp"
#include "os/file.hpp"

// Failures throw std::system_error.

namespace spool::os {

/// Sixteen hexadecimal digits that no other process or machine is likely to pick.
std::string unique_word();

/// A file that takes its name only once it is whole, and otherwise leaves no trace. Until then it
/// has no name at all, so not even SIGKILL leaves it behind. Where the file system cannot do that,
/// as on NFS and on Windows, it has a hidden one. Nothing is synced: that would cost more than
/// drawing a page.
class AtomicFile {
 public:
  enum class Staging { nameless_if_possible, hidden_name };

  /// Makes the folders above `path` if they are missing.
  explicit AtomicFile(std::string path, Staging staging = Staging::nameless_if_possible);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::span<const std::byte> bytes) { write_all(fd_.get(), bytes); }
  /// Its size and time now. Some mounts set the time again in commit().
  SizeAndTime stamp() const;
  /// Closes it and gives it its name, in place of any file that has that name. Call it once.
  void commit();

 private:
  std::string folder() const;
  std::string hidden_name() const;
  bool open(Staging staging);
  bool link_as(const std::string& name) const;

  std::string path_;
  std::string staged_path_;  // Empty while the file has no name, and after it has its own.
  Fd fd_;
};

}  // namespace spool::os
