#include "pdf/batch/resume/resume.hpp"

#include <string>
#include <utility>

#include "base/assert.hpp"

namespace spool::pdf::batch {

Resume::Resume(const OutputContext& context, const RendererOptions& renderer,
               const Destination& destination)
    : context_(context),
      folder_(*destination.folder()),
      pages_share_file_(destination.needs().whole_inputs),
      options_fingerprint_(fingerprint_of(
          {.renderer = renderer, .request = context.request, .batch = context.options})),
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
                       .warnings = report.warnings,
                       .facts = report.facts});
  }
  const base::ScopedLock lock(mutex_);
  log_.append(records);
}

std::optional<PageReport> Resume::find_done(const BatchItem& item, std::size_t index) {
  if (!context_.options.resume || !item.fingerprint) return std::nullopt;
  const std::size_t in_file = pages_share_file_ ? index : 0;
  if (in_file == 0) {
    std::span<const int> pages = item.pages;
    if (!pages_share_file_) pages = pages.subspan(index, 1);
    found_ = find_file(item, pages, true);
    if (found_.empty() && context_.request.only == Only::needs_ocr) {
      found_ = find_file(item, pages, false);
    }
  }
  if (found_.empty()) return std::nullopt;

  SPOOL_ASSERT(in_file < found_.size());
  const ResumeRecord& record = found_[in_file];
  PageReport report = item.report_of(item.pages[index], PageStatus::skipped);
  report.width = record.width;
  report.height = record.height;
  report.dpi = record.dpi;
  if (context_.is_in_output(report))
    report.output = folder_.path_of(item.name_of(item.pages[index]));
  if (context_.request.extracts_text()) {
    report.chars = record.chars;
    report.facts = record.facts;
  }
  report.warnings = record.warnings;
  return report;
}

Fingerprints Resume::fingerprints_of(const BatchItem& item) const {
  return {.input = *item.fingerprint,
          .options = options_fingerprint_,
          .pages = pages_share_file_ ? fingerprint_of(item.pages) : 0};
}

/// The records of all the pages of one file, or none.
std::vector<ResumeRecord> Resume::find_file(const BatchItem& item, std::span<const int> pages,
                                            bool with_output) {
  const std::string name = item.name_of(pages.front());
  const std::optional<FileStamps> stamps =
      stamps_at(folder_.path_of(name), with_output, context_.sidecars());
  if (!stamps) return {};
  const Fingerprints fingerprints = fingerprints_of(item);
  std::vector<ResumeRecord> records;
  const base::ScopedLock lock(mutex_);
  for (const int page : pages) {
    auto record = log_.find(key_of(fingerprints, page, name), stamps->output, stamps->sidecar);
    if (!record) return {};
    records.push_back(std::move(*record));
  }
  return records;
}

}  // namespace spool::pdf::batch
