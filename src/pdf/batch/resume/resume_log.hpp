#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "os/fd.hpp"
#include "pdf/batch/resume/resume_index.hpp"
#include "pdf/batch/resume/resume_record.hpp"

namespace spool::pdf::batch {

/// The resume files of one output folder. Records are only ever appended, and one counts only while
/// its files still have the stamps in it. So their order does not matter, and a lost record costs
/// a page's work, but never gives a wrong page.
///
/// It reads as little as it can, because a folder may get one call for each of a million files.
/// Nothing is read before the first find(). That reads the index and the records appended since.
/// The folder is listed, for resume files of other names, only when a record is not found.
class ResumeLog {
 public:
  /// `folder` is empty or ends in a slash. Each shard appends to a file of its own, as appends from
  /// two machines can collide on NFS. `token` cuts reading short.
  ResumeLog(std::string folder, Shard shard, CancelToken token = {});

  /// A record of any shard or earlier run with this key and these stamps. What cannot be read is
  /// passed over.
  std::optional<ResumeRecord> find(std::uint64_t key, os::SizeAndTime output,
                                   os::SizeAndTime sidecar);

  /// Throws std::system_error.
  void append(std::span<const ResumeRecord> records);

 private:
  enum class Loaded { nothing, known_files, all_files };

  void load_known_files();
  void load_other_files();
  void load_without_index();
  bool is_unchanged(const IndexedFile& file) const;
  void add_file(const std::string& name);
  void scan(std::size_t number);
  void finish_loading(bool must_save);
  std::vector<RecordPlace> places_of(std::uint64_t key);
  std::optional<ResumeRecord> read(const RecordPlace& place);
  void open_own_file();

  std::string folder_;
  std::string own_name_;
  CancelToken token_;
  os::Fd own_file_;

  Loaded loaded_ = Loaded::nothing;
  std::optional<ResumeIndex> index_;
  std::vector<IndexedFile> files_;   // Those of the index come first.
  std::vector<RecordPlace> places_;  // Those that the index lacks, sorted by key.
  std::uint64_t unsaved_bytes_ = 0;  // Scanned, but not covered by the index on disk.
  bool index_saved_ = false;
  os::Fd last_read_;
  std::size_t last_read_file_ = 0;
};

}  // namespace spool::pdf::batch
