#pragma once

#include <optional>
#include <string>

#include <spool/pdf/batch.hpp>

#include "os/atomic_file.hpp"
#include "pdf/batch/page_joiner.hpp"

namespace spool::pdf::batch {

/// A file of many pages, and the text file beside it if the options ask for one. Neither has a name
/// before commit(). Failures throw std::system_error.
class JoinedFile {
 public:
  JoinedFile(const std::string& path, Product product, const EncodeOptions& encode);

  /// As PageJoiner::add.
  void add(PageReport& report);
  bool has_pages() const { return pages_.has_pages(); }

  /// Writes the last bytes. After it the stamps are final.
  void finish() { pages_.finish(); }
  os::SizeAndTime stamp() const { return file_.stamp(); }
  os::SizeAndTime sidecar_stamp() const { return sidecar_ ? sidecar_->stamp() : os::SizeAndTime{}; }
  void commit();

 private:
  os::AtomicFile file_;
  std::optional<os::AtomicFile> sidecar_;
  PageJoiner pages_;
  bool feeds_forms_;
};

}  // namespace spool::pdf::batch
