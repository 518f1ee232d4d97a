#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace spool::pdf::batch {

/// The output folder of an extraction, where strangers choose the names. It replaces no file and
/// follows no link: a name that is taken, in any letter case, gets a number. A file that is there
/// with the same bytes counts as written, so a second run changes nothing.
///
/// A place is a folder below it: empty, or ending in a slash. A name is one step of a path.
class ExtractionFolder {
 public:
  explicit ExtractionFolder(const std::filesystem::path& path) : prefix_((path / "").string()) {}

  /// The place of this name in `place`, which is the same each time. It is made with its first
  /// file.
  std::string shared_folder(const std::string& place, std::string_view name) {
    return place + take(place, name, Use::shared_folder, {}) + '/';
  }
  /// The same, but no earlier call has given it.
  std::string own_folder(const std::string& place, std::string_view name) {
    return place + take(place, name, Use::own_folder, {}) + '/';
  }
  /// Sets `path`, and then writes there. Throws std::system_error.
  void write(const std::string& place, std::string_view name, std::span<const std::byte> bytes,
             std::string& path);

 private:
  enum class Use : std::uint8_t { file, own_folder, shared_folder };
  struct Taken {
    bool is_folder = false;
    int last_number =
        1;  // That a later taker of this name got, so that none counts up to it again.
  };

  std::string take(const std::string& place, std::string_view name, Use use,
                   std::span<const std::byte> bytes);

  std::string prefix_;
  std::unordered_map<std::uint64_t, Taken> taken_;  // By the hash of the path, without case.
};

}  // namespace spool::pdf::batch
