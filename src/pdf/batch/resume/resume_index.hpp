#pragma once

// The index of a folder's resume files, which is only a cache. See docs/internals/resume-format.md.
//
// Numbers have 64 bits, in the writer's byte order, and hashes are XXH3. The parts are:
// - Header: the signature, the sizes of the two tables in bytes, and the hash of the file table,
//   seeded with that of the block table.
// - Block table: for each block, its last key and its hash.
// - File table: for each resume file, how many of its bytes are indexed, the hash of the last 512
//   of those, and its name with a NUL.
// - Blocks: 256 RecordPlaces each, or fewer in the last, sorted by key.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "os/fd.hpp"

namespace spool::pdf::batch {

/// Where a record is. The record itself is read again when it is wanted.
struct RecordPlace {
  static constexpr std::size_t most_files = std::size_t{1} << 20;

  RecordPlace() = default;
  RecordPlace(std::uint64_t its_key, std::size_t its_file, std::uint64_t its_offset)
      : key(its_key), file_and_offset(its_offset * most_files + its_file) {}

  std::size_t file() const { return file_and_offset % most_files; }
  std::uint64_t offset() const { return file_and_offset / most_files; }
  static bool by_key(const RecordPlace& a, const RecordPlace& b) { return a.key < b.key; }

  std::uint64_t key = 0;
  std::uint64_t file_and_offset = 0;
};

/// A resume file, and how much of it has been indexed.
struct IndexedFile {
  std::string name{};
  std::uint64_t size = 0;
  /// Of the last bytes before `size`. It shows whether the file has been replaced or edited.
  std::uint64_t end_hash = 0;
};

/// A file of places, sorted by key and read a block at a time.
class ResumeIndex {
 public:
  /// Nothing if the file is missing, damaged or of another format.
  static std::optional<ResumeIndex> open(const std::string& path);

  /// Replaces the file at `path` as a whole. `places` must be sorted by key. Throws
  /// std::system_error.
  static void write(const std::string& path, std::span<const IndexedFile> files,
                    std::span<const RecordPlace> places);

  /// RecordPlace::file counts in these.
  const std::vector<IndexedFile>& files() const { return files_; }

  /// The places with keys from `least` to `most`, in order. Nothing if one of their blocks is
  /// damaged.
  std::optional<std::vector<RecordPlace>> find(std::uint64_t least, std::uint64_t most) const;

 private:
  struct Block {
    std::uint64_t last_key = 0;
    std::uint64_t hash = 0;
  };

  os::Fd fd_;
  std::vector<IndexedFile> files_;
  std::vector<Block> blocks_;
  std::uint64_t places_at_ = 0;
};

}  // namespace spool::pdf::batch
