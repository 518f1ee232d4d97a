#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "os/fd.hpp"
#include "pdf/batch/resume_record.hpp"

namespace spool::pdf::batch {

/// The resume files of one output folder. Records are only ever appended, and one counts only while
/// its files still have the stamps in it. So their order does not matter, and neither does losing
/// one: that costs a page's work, never a wrong page.
class ResumeLog {
 public:
  /// `folder` is empty or ends in a slash. Each shard appends to a file of its own, as appends from
  /// two machines can collide on NFS.
  ResumeLog(std::string folder, Shard shard);

  /// Indexes the records of every shard and earlier run. What cannot be read is passed over.
  void load(const CancelToken& token);

  /// A loaded record with this key and these stamps.
  std::optional<ResumeRecord> find(std::uint64_t key, os::SizeAndTime output,
                                   os::SizeAndTime sidecar);

  /// Throws std::system_error.
  void append(std::span<const ResumeRecord> records);

 private:
  /// Only where a record is, at 16 bytes a page; the rest is read again when it is wanted.
  struct Place {
    std::uint64_t key;
    std::uint64_t file : 20;
    std::uint64_t offset : 44;
  };

  void load_file(const std::string& path, const CancelToken& token);
  void open_for_appending();

  std::string folder_;
  std::string own_path_;
  os::Fd own_file_;
  std::vector<std::string> files_;
  std::deque<Place> places_;  // Sorted by key.
  os::Fd last_read_;
  std::size_t last_read_file_ = 0;
};

}  // namespace spool::pdf::batch
