#include "pdf/source/file_version.hpp"

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

namespace spool::pdf::detail {
namespace {

// Folds the bytes at `offset` into `hash`. False if the file ends before the buffer is full.
bool add_to_hash(std::size_t& hash, int file, std::uint64_t offset, std::span<char> buffer) {
  const std::size_t size = os::read_at(file, offset, std::as_writable_bytes(buffer));
  hash = hash * 1'000'003 + std::hash<std::string_view>()({buffer.data(), size});
  return size == buffer.size();
}

std::size_t hash_of_ends(int file, std::uint64_t size) {
  std::array<char, 2048> buffer;
  std::size_t hash = 0;
  add_to_hash(hash, file, 0, buffer);
  if (size > buffer.size()) add_to_hash(hash, file, size - buffer.size(), buffer);
  return hash;
}

bool has_same_size_and_time(const os::FileStamp& a, const os::FileStamp& b) {
  return a.is_same_file(b) && a.size == b.size && a.modified == b.modified;
}

}  // namespace

FileVersion::FileVersion(int file)
    : stamp_(os::stamp_of(file)),
      name_(os::current_name(file)),
      hash_of_tags_(std::hash<std::string>()(os::extended_attributes(file))),
      hash_of_ends_(hash_of_ends(file, stamp_.size)) {
  constexpr std::uint64_t small = std::uint64_t{256} * 1024;
  if (stamp_.size <= small) hash_of_small_file_ = hash_of_contents(file);
}

bool FileVersion::matches(int file) {
  const os::FileStamp now = os::stamp_of(file);
  if (!has_same_size_and_time(now, stamp_) || hash_of_ends(file, now.size) != hash_of_ends_) {
    return false;
  }
  if (now.status_changed == stamp_.status_changed || accept_status_change(file)) return true;
  // A rename that is under way has set the time but not yet the name, and offers nothing to wait
  // on. A file that has really changed costs this pause only once.
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return accept_status_change(file);
}

bool FileVersion::accept_status_change(int file) {
  std::filesystem::path name = os::current_name(file);
  const os::FileStamp now = os::stamp_of(file);
  if (!has_same_size_and_time(now, stamp_)) return false;
  const std::string tags = os::extended_attributes(file);
  const std::size_t hash_of_tags = std::hash<std::string>()(tags);
  // A tool that tags files may set the value that is there already.
  const bool explained = name != name_ || now.attributes != stamp_.attributes ||
                         hash_of_tags != hash_of_tags_ || tags.find("user.") != std::string::npos;
  if (hash_of_small_file_ ? hash_of_contents(file) != *hash_of_small_file_ : !explained)
    return false;
  hash_of_tags_ = hash_of_tags;
  stamp_ = now;
  name_ = std::move(name);
  return true;
}

std::size_t hash_of_contents(int file) {
  std::array<char, std::size_t{64} * 1024> buffer;
  std::size_t hash = 0;
  for (std::uint64_t at = 0; add_to_hash(hash, file, at, buffer);) at += buffer.size();
  return hash;
}

}  // namespace spool::pdf::detail
