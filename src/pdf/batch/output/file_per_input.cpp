#include <memory>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "base/assert.hpp"
#include "pdf/batch/output/destination.hpp"
#include "pdf/batch/output/joined_file.hpp"
#include "pdf/supervise/handles.hpp"

namespace spool::pdf::batch {
namespace {

/// The reports wait for the input's last page, and must not hold all of its pictures and text.
void drop_what_is_written(Page& page) {
  if (!page) return;
  detail::PageOutput rest = detail::Access::output(page);
  rest.picture = {};
  rest.picture_owner.reset();
  rest.ink.reset();
  rest.content.text.reset();
  page = detail::Access::page(std::move(rest));
}

/// An input's pages are reported together, once their file has its name.
class FilePerInput final : public Destination {
 public:
  FilePerInput(OutputContext context, std::unique_ptr<OutputFolder> folder)
      : Destination({.pages_in_order = true, .whole_inputs = true}, std::move(folder)),
        context_(std::move(context)) {}

  void admit(BatchItem& item, std::span<const int> chosen) override {
    folder()->take_names(item, chosen.first(1), context_.sidecars());
  }

  void check_page(const BatchItem& item, PageReport& report) override {
    if (&item != current_) return folder()->check_writable(item, report, context_.reporter);
    if (write_error_) {
      folder()->mark_unwritten(item, report, write_error_, context_.reporter);
    } else if (file_->pages().is_full()) {
      mark_tiff_full(report);
    }
  }

  void put(const BatchItem& item, PageReport report) override {
    if (!report.page || report.status == PageStatus::skipped) {
      return context_.reporter.report(std::move(report));
    }
    SPOOL_ASSERT(current_ == (report.page == item.pages.front() ? nullptr : &item));
    const bool last = report.page == item.pages.back();
    current_ = last ? nullptr : &item;
    held_.push_back(std::move(report));
    try {
      if (!write_error_) write_newest(item, last);
    } catch (const std::system_error& error) {
      write_error_ = error.code();
    }
    drop_what_is_written(held_.back().result);
    if (last || write_error_) report_held(item);
    if (last) write_error_.clear();
  }

  void abandon() override {
    file_.reset();
    for (PageReport& report : std::exchange(held_, {})) {
      if (report.status == PageStatus::ok) mark_cancelled(report);
      context_.reporter.report(std::move(report));
    }
  }

 private:
  std::string path_of(const BatchItem& item) const { return folder()->path_of(item.name_of(0)); }

  void write_newest(const BatchItem& item, bool last) {
    if (!file_) file_.emplace(path_of(item), context_);
    file_->add(held_.back());
    if (!last) return;
    file_->commit([&](const FileStamps& stamps) { context_.on_file(item, held_, stamps); });
  }

  void report_held(const BatchItem& item) {
    file_.reset();
    for (PageReport& report : std::exchange(held_, {})) {
      if (report.status == PageStatus::ok) {
        if (context_.is_in_output(report)) report.output = path_of(item);
        if (write_error_) folder()->mark_unwritten(item, report, write_error_, context_.reporter);
      }
      context_.reporter.report(std::move(report));
    }
  }

  OutputContext context_;
  // The item of which some pages have come, but not the last. It has a file or a write error.
  const BatchItem* current_ = nullptr;
  std::optional<JoinedFile> file_;
  std::error_code write_error_;
  std::vector<PageReport> held_;
};

}  // namespace

std::unique_ptr<Destination> make_file_per_input(const OutputContext& context,
                                                 std::unique_ptr<OutputFolder> folder) {
  return std::make_unique<FilePerInput>(context, std::move(folder));
}

}  // namespace spool::pdf::batch
