#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace spool::pdf::batch {

/// The output names that the inputs of a run have taken. Names that differ only in their page
/// number share an entry, a bit each, so memory follows the inputs rather than the pages.
class TakenNames {
 public:
  /// The file of the input that has taken `name`.
  std::optional<std::string> owner_of(std::string_view name) const;

  /// The names taken from now on are this file's.
  void begin_owner(std::string_view file);
  void take(std::string_view name);

 private:
  struct Entry {
    std::uint64_t numbers = 0;  ///< A bit for each of 64 numbers in a row.
    std::size_t owner = 0;      ///< Where its file starts in `files_`.
  };
  std::unordered_multimap<std::uint64_t, Entry> entries_;
  std::deque<char> files_;  // Each ends in a NUL.
  std::size_t owner_ = 0;
};

}  // namespace spool::pdf::batch
