#include "pdf/batch/pending_page.hpp"

#include <algorithm>
#include <utility>

#include <spool/detail/trace.hpp>

#include "pdf/batch/output/reporter.hpp"
#include "pdf/batch/waker.hpp"

namespace spool::pdf::batch {
namespace {

void set_text(PageReport& report, const auto& result) {
  const std::string& text = result.text();
  report.words = result.words();
  report.facts = result.facts();
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  report.text = text;
  report.chars = static_cast<int>(std::count_if(text.begin(), text.end(), starts_character));
}

}  // namespace

void PendingPage::collect() {
  if (!(image_task ? has_ended(*image_task) : text_task && has_ended(*text_task))) return;
  // The handles outlive the handler, so that no other thread is left to free what it has just read.
  const auto ended_image = std::exchange(image_task, std::nullopt);
  const auto ended_text = std::exchange(text_task, std::nullopt);
  try {
    if (ended_image) {
      report.image = ended_image->get();
      report.width = report.image.width();
      report.height = report.image.height();
      report.dpi = report.image.dpi();
      report.elapsed = report.image.elapsed();
      report.warnings = report.image.warnings();
      if (report.image.facts()) set_text(report, report.image);
    } else if (ended_text) {
      const PageText& text = ended_text->get();
      report.elapsed = text.elapsed();
      report.warnings = text.warnings();
      set_text(report, text);
    }
  } catch (const Error& error) {
    mark_failed(report, error);
  }
}

void PendingPage::write(const Destination& destination) {
  try {
    const spool::detail::TraceSlice slice("write");
    destination.write(*item, report);
    write_error.emplace();
  } catch (const std::system_error& error) {
    write_error = error.code();
  }
}

void PendingPage::cancel() {
  give_up(image_task);
  give_up(text_task);
  const bool written = write_error == std::error_code();
  if (report.status == PageStatus::ok && !written) mark_cancelled(report);
}

}  // namespace spool::pdf::batch
