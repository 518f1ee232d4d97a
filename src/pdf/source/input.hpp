#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spool/event.hpp>

#include "os/fd.hpp"
#include "os/mapping.hpp"
#include "pdf/source/file_version.hpp"

namespace spool::pdf::detail {

/// A document's bytes, for handing to any worker that needs them. It can give up its descriptor and
/// get one again, so that there may be more documents than descriptors.
///
/// Workers read the caller's own file, which somebody may overwrite. So no answer of a worker may
/// be used until verify() has passed after it. An input that has been found changed stays so.
class Input {
 public:
  static Input at(const std::filesystem::path& path);
  static Input of_bytes(std::vector<std::byte> bytes);
  static Input of_descriptor(os::Fd file);

  /// What messages call it, unless the caller has a better name.
  const std::string& name() const { return name_; }

  /// Where it is, if it was made by at() and has not been opened. It is empty if there is no such
  /// place.
  const std::optional<std::filesystem::path>& path() const { return path_; }

  /// A descriptor that can only be read. Throws Error, without the file's name.
  int descriptor();
  /// After descriptor(): it is a pipe or the like, which has yet to be read into memory.
  bool is_stream() const { return state_ == State::stream; }
  /// Throws Error, without the file's name, unless the bytes are still those that it first had.
  void verify();

  enum class [[nodiscard]] Release{
      kept,      ///< It cannot do without its descriptor now.
      released,  ///< It has none.
      /// It has none, and can no longer verify the file that workers have open. They must close it.
      detached,
  };
  /// Gives up the descriptor if it can. `in_use` says that a worker is yet to answer for it.
  Release release_descriptor(bool in_use);

  /// Becomes its document's DocumentState::watcher.
  std::optional<Event> watcher;

 private:
  enum class State {
    unexamined,
    stream,
    sealed,  ///< A memory file that nobody can change.
    shared,  ///< A file that others can change. Only in this state is `version_` set.
    changed,
  };

  void obtain_descriptor();
  void examine();
  void require_unchanged();
  [[noreturn]] void report_change();
  os::Fd copy_of_mapping();
  void adopt_sealed(os::Fd copy);

  std::string name_;
  State state_ = State::unexamined;
  os::Fd file_;
  std::optional<FileVersion> version_;
  // Without a descriptor, the bytes are at the first of these three that is set.
  std::optional<std::filesystem::path> path_;
  os::Mapping mapping_;
  std::vector<std::byte> bytes_;
  std::size_t hash_of_mapping_ = 0;  // Of a shared file, from when it was detached.
};

}  // namespace spool::pdf::detail
