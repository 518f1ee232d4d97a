#include "pdf/batch/resume/resume_index.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "base/assert.hpp"
#include "os/atomic_file.hpp"
#include "os/file.hpp"
#include "pdf/batch/inputs/text.hpp"
#include "pdf/batch/naming/hash.hpp"

namespace spool::pdf::batch {
namespace {

/// "spoolix1" on a little-endian machine. One of another byte order sees no index, and makes its
/// own.
constexpr std::uint64_t index_signature = 0x3178'696C'6F6F'7073;
constexpr std::size_t places_in_block = 256;
constexpr std::size_t block_bytes = places_in_block * sizeof(RecordPlace);

struct IndexHeader {
  std::uint64_t signature = index_signature;
  std::uint64_t block_table_bytes = 0;
  std::uint64_t file_table_bytes = 0;
  std::uint64_t tables_hash = 0;
};

/// In the file table each is followed by the file's name and a NUL.
struct FileEntry {
  std::uint64_t size = 0;
  std::uint64_t end_hash = 0;
};

template <class T>
std::string_view as_chars(const T* values, std::size_t count = 1) {
  static_assert(std::has_unique_object_representations_v<T>);
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

/// As many whole values as `bytes` holds.
template <class T>
std::vector<T> values_in(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

std::uint64_t hash_of_tables(std::string_view blocks, std::string_view files) {
  return hash_of(files, hash_of(blocks));
}

}  // namespace

std::optional<ResumeIndex> ResumeIndex::open(const std::string& path) {
  ResumeIndex index;
  index.fd_ = os::open_regular_file(path);
  const int fd = index.fd_.get();
  const auto stamp = os::size_and_time(fd);
  const auto headers = values_in<IndexHeader>(os::read_range(fd, 0, sizeof(IndexHeader)));
  if (!stamp || headers.empty()) return std::nullopt;
  const IndexHeader& header = headers.front();
  if (header.signature != index_signature ||
      std::max(header.block_table_bytes, header.file_table_bytes) > stamp->size) {
    return std::nullopt;
  }

  const std::uint64_t files_at = sizeof header + header.block_table_bytes;
  const std::string blocks =
      os::read_range(fd, sizeof header, static_cast<std::size_t>(header.block_table_bytes));
  const std::string files =
      os::read_range(fd, files_at, static_cast<std::size_t>(header.file_table_bytes));
  if (hash_of_tables(blocks, files) != header.tables_hash) return std::nullopt;
  index.blocks_ = values_in<Block>(blocks);
  index.places_at_ = files_at + files.size();
  for (std::string_view rest = files; !rest.empty();) {
    const std::size_t end = rest.find('\0', sizeof(FileEntry));
    if (end == std::string_view::npos) return std::nullopt;
    const FileEntry entry = values_in<FileEntry>(rest.substr(0, sizeof(FileEntry))).front();
    const std::string_view name = rest.substr(sizeof entry, end - sizeof entry);
    index.files_.push_back({std::string(name), entry.size, entry.end_hash});
    rest.remove_prefix(end + 1);
  }
  return index;
}

void ResumeIndex::write(const std::string& path, std::span<const IndexedFile> files,
                        std::span<const RecordPlace> places) {
  SPOOL_ASSERT(std::is_sorted(places.begin(), places.end(), RecordPlace::by_key));
  std::string block_table;
  for (std::size_t at = 0; at < places.size(); at += places_in_block) {
    const std::size_t count = std::min(places_in_block, places.size() - at);
    const Block block{places[at + count - 1].key, hash_of(as_chars(&places[at], count))};
    block_table += as_chars(&block);
  }
  std::string file_table;
  for (const IndexedFile& file : files) {
    const FileEntry entry{file.size, file.end_hash};
    file_table.append(as_chars(&entry)).append(file.name) += '\0';
  }
  const IndexHeader header{.block_table_bytes = block_table.size(),
                           .file_table_bytes = file_table.size(),
                           .tables_hash = hash_of_tables(block_table, file_table)};
  os::AtomicFile file(path);
  file.write(bytes_of(std::string(as_chars(&header)) + block_table + file_table));
  file.write(std::as_bytes(places));
  file.commit();
}

std::optional<std::vector<RecordPlace>> ResumeIndex::find(std::uint64_t least,
                                                          std::uint64_t most) const {
  std::vector<RecordPlace> found;
  auto block = std::partition_point(blocks_.begin(), blocks_.end(),
                                    [&](const Block& other) { return other.last_key < least; });
  for (; block != blocks_.end(); ++block) {
    const auto number = static_cast<std::uint64_t>(block - blocks_.begin());
    const std::string bytes =
        os::read_range(fd_.get(), places_at_ + number * block_bytes, block_bytes);
    if (hash_of(bytes) != block->hash) return std::nullopt;
    for (const RecordPlace& place : values_in<RecordPlace>(bytes)) {
      if (place.file() >= files_.size()) return std::nullopt;
      if (place.key >= least && place.key <= most) found.push_back(place);
    }
    if (block->last_key > most) break;
  }
  return found;
}

}  // namespace spool::pdf::batch
