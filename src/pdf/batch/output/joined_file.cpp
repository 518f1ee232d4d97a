#include "pdf/batch/output/joined_file.hpp"

#include <cstddef>
#include <span>

namespace spool::pdf::batch {

JoinedFile::JoinedFile(const std::string& path, const OutputContext& context)
    : file_(path, context.sidecars()),
      pages_(context, [this](std::span<const std::byte> bytes) { file_.write(bytes); }),
      sidecar_(context.request.text_format),
      joins_sidecar_(context.request.format == Format::tiff),
      text_of_all_pages_(context.request.only == Only::needs_ocr) {}

void JoinedFile::add(PageReport& report) {
  pages_.add(report);
  if (report.status == PageStatus::ok || text_of_all_pages_) {
    file_.write_sidecar(joins_sidecar_ ? sidecar_.add(report) : report.result.text());
  }
}

void JoinedFile::commit(const OutputFile::OnStamps& on_stamps) {
  if (!pages_.has_pages()) return;
  pages_.finish();
  file_.commit(on_stamps);
}

}  // namespace spool::pdf::batch
