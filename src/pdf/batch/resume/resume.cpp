#include "pdf/batch/resume/resume.hpp"

#include <string>
#include <utility>

#include "base/assert.hpp"

namespace spool::pdf::batch {

Resume::Resume(const OutputContext& context, const RendererOptions& renderer,
               const Destination& destination)
    : folder_(*destination.folder()),
      skips_(context.options.resume),
      sidecars_(context.sidecars()),
      pages_share_file_(destination.needs().whole_inputs),
      options_fingerprint_(fingerprint_of(context.product, context.options, renderer)),
      log_(folder_.path_of(""), context.options.shard, context.options.token) {}

void Resume::prepare(BatchItem& item) {
  if (item.input.share.ours) item.fingerprint = fingerprint_of(item.input);
}

void Resume::record(const BatchItem& item, std::span<const PageReport> pages,
                    const FileStamps& stamps) {
  if (!item.fingerprint) return;
  const Fingerprints fingerprints = fingerprints_of(item);
  std::vector<ResumeRecord> records;
  for (const PageReport& report : pages) {
    if (report.status != PageStatus::ok) continue;
    records.push_back({.key = key_of(fingerprints, *report.page, item.name_of(*report.page)),
                       .output = stamps.output,
                       .sidecar = stamps.sidecar,
                       .width = report.width,
                       .height = report.height,
                       .dpi = report.dpi,
                       .chars = report.chars,
                       .warnings = report.warnings});
  }
  log_.append(records);
}

std::optional<PageReport> Resume::find_done(const BatchItem& item, std::size_t index) {
  if (!skips_ || !item.fingerprint) return std::nullopt;
  const std::size_t in_file = pages_share_file_ ? index : 0;
  if (in_file == 0) {
    const std::span<const int> pages = item.pages;
    found_ = find_file(item, pages_share_file_ ? pages : pages.subspan(index, 1));
  }
  if (found_.empty()) return std::nullopt;

  SPOOL_ASSERT(in_file < found_.size());
  const ResumeRecord& record = found_[in_file];
  PageReport report = item.report_of(item.pages[index], PageStatus::skipped);
  report.output = folder_.path_of(item.name_of(item.pages[index]));
  report.width = record.width;
  report.height = record.height;
  report.dpi = record.dpi;
  report.chars = record.chars;
  report.warnings = record.warnings;
  return report;
}

Fingerprints Resume::fingerprints_of(const BatchItem& item) const {
  return {.input = *item.fingerprint,
          .options = options_fingerprint_,
          .pages = pages_share_file_ ? fingerprint_of(item.pages) : 0};
}

/// The records of all the pages of one file, or none.
std::vector<ResumeRecord> Resume::find_file(const BatchItem& item, std::span<const int> pages) {
  const std::string name = item.name_of(pages.front());
  const std::optional<FileStamps> stamps = stamps_at(folder_.path_of(name), sidecars_);
  if (!stamps) return {};
  const Fingerprints fingerprints = fingerprints_of(item);
  std::vector<ResumeRecord> records;
  for (const int page : pages) {
    auto record = log_.find(key_of(fingerprints, page, name), stamps->output, stamps->sidecar);
    if (!record) return {};
    records.push_back(std::move(*record));
  }
  return records;
}

}  // namespace spool::pdf::batch
