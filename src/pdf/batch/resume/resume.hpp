#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "base/mutex.hpp"
#include "pdf/batch/output/context.hpp"
#include "pdf/batch/output/destination.hpp"
#include "pdf/batch/resume/key.hpp"
#include "pdf/batch/resume/resume_log.hpp"

namespace spool::pdf::batch {

/// Records the pages that a batch writes to a folder, and finds those that earlier runs wrote.
class Resume {
 public:
  /// `destination` must have a folder. It and `context` must outlive this.
  Resume(const OutputContext& context, const RendererOptions& renderer,
         const Destination& destination);

  /// Call it before the input is opened. A file that changes in between then counts as changed.
  static void prepare(BatchItem& item);

  /// Records those of a file's pages that are `ok`. Any thread may call it. Throws
  /// std::system_error.
  void record(const BatchItem& item, std::span<const PageReport> pages, const FileStamps& stamps);

  /// The report of `item.pages[index]`, if it can be skipped. Where an input's pages share a file,
  /// all are skipped or none, and they must be asked for in order, with no other item's in between.
  std::optional<PageReport> find_done(const BatchItem& item, std::size_t index);

 private:
  Fingerprints fingerprints_of(const BatchItem& item) const;
  std::vector<ResumeRecord> find_file(const BatchItem& item, std::span<const int> pages,
                                      bool with_output);

  const OutputContext& context_;
  const OutputFolder& folder_;
  const bool pages_share_file_;
  const std::uint64_t options_fingerprint_;
  base::Mutex mutex_;
  ResumeLog log_ SPOOL_GUARDED_BY(mutex_);
  std::vector<ResumeRecord> found_;  // Of the file that was last looked for.
};

}  // namespace spool::pdf::batch
