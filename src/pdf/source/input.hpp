#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "os/fd.hpp"
#include "os/input_file.hpp"
#include "os/mapping.hpp"

namespace spool::pdf::detail {

/// A document's bytes, for handing to any worker that comes to need them. It can give up its
/// descriptor and get one again, so that there may be more documents than descriptors.
class Input {
 public:
  static Input at(const std::filesystem::path& path);
  static Input of_bytes(std::vector<std::byte> bytes);
  static Input of_descriptor(os::Fd file);

  /// What messages call it, unless the caller has a better name.
  const std::string& name() const { return name_; }

  /// A descriptor that can only be read. Throws Error, without the file's name.
  int descriptor();
  /// After descriptor(): it is a pipe or the like, which has yet to be read into memory.
  bool is_stream() const { return stamp_ && stamp_->kind == os::FileStamp::Kind::stream; }
  /// Gives up the descriptor if it can do without.
  void rest() noexcept;

 private:
  void obtain_descriptor();
  void move_to_memory_file(std::span<const std::byte> bytes);

  std::string name_;
  os::Fd file_;
  std::optional<os::FileStamp> stamp_;  // As the file was when it was first seen.
  // Without a descriptor, the bytes are at one of these.
  std::optional<std::filesystem::path> path_;
  std::vector<std::byte> bytes_;
  os::Mapping mapping_;
};

}  // namespace spool::pdf::detail
