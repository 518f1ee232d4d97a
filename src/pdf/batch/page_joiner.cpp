#include "pdf/batch/page_joiner.hpp"

#include <stdexcept>
#include <utility>
#include <vector>

#include "pdf/batch/reporter.hpp"
#include "pdf/batch/text.hpp"

namespace spool::pdf::batch {

PageJoiner::PageJoiner(Product product, Format format, Sink sink)
    : product_(product), sink_(std::move(sink)) {
  if (product == Product::images && format == Format::tiff) tiff_.emplace();
}

void PageJoiner::add(PageReport& report) {
  if (!report.page) return;
  if (product_ == Product::text) {
    sink_(bytes_of(report.text + '\f'));
  } else if (report.status == PageStatus::ok) {
    tiff_ ? add_tiff(report) : sink_(report.image.bytes());
  }
  has_pages_ = has_pages_ || report.status == PageStatus::ok;
}

void PageJoiner::add_tiff(PageReport& report) {
  std::vector<std::byte> bytes;
  try {
    bytes = tiff_->add(report.image.bytes());
  } catch (const std::length_error& error) {
    return mark_failed(report, ErrorCode::too_large, error.what());
  } catch (const std::invalid_argument&) {
    return mark_failed(report, ErrorCode::crashed, "the worker made a malformed TIFF file");
  }
  sink_(bytes);
}

void PageJoiner::finish() {
  if (tiff_ && has_pages_) sink_(tiff_->finish());
}

}  // namespace spool::pdf::batch
