#pragma once

#include <string>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/output/context.hpp"
#include "pdf/batch/output/output_file.hpp"
#include "pdf/batch/output/page_joiner.hpp"

namespace spool::pdf::batch {

/// An OutputFile that holds many pages. Failures throw std::system_error.
class JoinedFile {
 public:
  JoinedFile(const std::string& path, const OutputContext& context);

  /// As PageJoiner::add.
  void add(PageReport& report);
  const PageJoiner& pages() const { return pages_; }

  /// Ends the file and commits it. A file with no pages is not committed.
  void commit(const OutputFile::OnStamps& on_stamps = {});

 private:
  OutputFile file_;
  PageJoiner pages_;
  TextJoiner sidecar_;
  bool joins_sidecar_;      // Otherwise the file has one page.
  bool text_of_all_pages_;  // Otherwise the text file has the same pages as the image file.
};

}  // namespace spool::pdf::batch
