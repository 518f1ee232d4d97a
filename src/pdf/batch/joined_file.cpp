#include "pdf/batch/joined_file.hpp"

#include "pdf/batch/extensions.hpp"
#include "pdf/batch/text.hpp"

namespace spool::pdf::batch {

JoinedFile::JoinedFile(const std::string& path, Product product, const EncodeOptions& encode)
    : file_(path),
      pages_(product, encode.format,
             [this](std::span<const std::byte> bytes) { file_.write(bytes); }),
      feeds_forms_(encode.format == Format::tiff) {
  if (product == Product::images && encode.text) sidecar_.emplace(sidecar_of(path));
}

void JoinedFile::add(PageReport& report) {
  pages_.add(report);
  if (sidecar_ && report.status == PageStatus::ok) {
    sidecar_->write(bytes_of(feeds_forms_ ? report.text + '\f' : report.text));
  }
}

void JoinedFile::commit() {
  if (sidecar_) sidecar_->commit();
  file_.commit();
}

}  // namespace spool::pdf::batch
