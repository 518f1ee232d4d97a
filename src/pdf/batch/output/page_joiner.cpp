#include "pdf/batch/output/page_joiner.hpp"

#include <stdexcept>
#include <utility>
#include <vector>

#include "pdf/batch/inputs/text.hpp"
#include "pdf/batch/output/reporter.hpp"

namespace spool::pdf::batch {

std::string TextJoiner::add(const PageReport& report) {
  std::string text = report.result.text();
  if (format_ != TextFormat::markdown) return text + '\f';
  if (report.status != PageStatus::ok) {
    text = "<!-- Page " + std::to_string(report.page.value_or(0) + 1) + " could not be read. -->";
  }
  text.erase(text.find_last_not_of('\n') + 1);
  if (text.empty()) return text;
  if (std::exchange(started_, true)) text.insert(text.begin(), '\n');
  return text + '\n';
}

PageJoiner::PageJoiner(const OutputContext& context, Sink sink) : sink_(std::move(sink)) {
  if (!context.request.image) text_.emplace(context.request.text_format);
  if (context.request.format == Format::tiff) {
    tiff_.emplace(context.tiff_limit);
  }
}

void PageJoiner::add(PageReport& report) {
  if (!report.page) return;
  if (text_) {
    sink_(bytes_of(text_->add(report)));
  } else if (report.status == PageStatus::ok && report.width > 0) {
    tiff_ ? add_tiff(report) : sink_(report.result.bytes());
  }
  has_pages_ = has_pages_ || report.status == PageStatus::ok;
}

void PageJoiner::add_tiff(PageReport& report) {
  if (full_) return mark_tiff_full(report);
  std::vector<std::byte> bytes;
  try {
    bytes = tiff_->add(report.result.bytes());
  } catch (const std::length_error&) {
    full_ = true;
    return mark_tiff_full(report);
  } catch (const std::invalid_argument&) {
    return mark_failed(report, ErrorCode::crashed, "the worker made a malformed TIFF file");
  }
  sink_(bytes);
  has_tiff_pages_ = true;
}

void PageJoiner::finish() {
  if (has_tiff_pages_) sink_(tiff_->finish());
}

void mark_tiff_full(PageReport& report) {
  mark_failed(report, ErrorCode::too_large,
              "a TIFF file cannot be larger than 4 GiB, so these pages need several files");
}

}  // namespace spool::pdf::batch
