#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "pdf/batch/destination.hpp"
#include "pdf/batch/joined_file.hpp"
#include "pdf/batch/text.hpp"

namespace spool::pdf::batch {
namespace {

/// With no stream either, there are only the reports.
class PageStream final : public Destination {
 public:
  explicit PageStream(Setting setting)
      : Destination({.pages_in_order = true}, nullptr), reporter_(setting.reporter) {
    const BatchOptions& options = setting.options;
    if (options.stream)
      joiner_.emplace(setting.product, options.encode.format, std::ref(options.stream));
  }

  void open() override {}
  void admit(Job& /*job*/, std::span<const int> /*chosen*/) override {}

  void put(const Job& /*job*/, PageReport report) override {
    if (joiner_) joiner_->add(report);
    reporter_.report(report);
  }

  void finish() override {
    if (joiner_) joiner_->finish();
  }

 private:
  Reporter& reporter_;
  std::optional<PageJoiner> joiner_;
};

class OneFile final : public Destination {
 public:
  explicit OneFile(Setting setting)
      : Destination({.pages_in_order = true}, nullptr),
        setting_(setting),
        path_(setting.options.output.native()),
        holds_one_page_(setting.product == Product::images &&
                        setting.options.encode.format != Format::tiff) {
    if (holds_one_page_ && setting.options.inputs.size() > 1) refuse("several inputs");
  }

  void open() override { file_.emplace(path_, setting_.product, setting_.options.encode); }

  void admit(Job& job, std::span<const int> chosen) override {
    expect_other_than_input(job, path_);
    if (!holds_one_page_) return;
    if (owner_) {
      throw Error(ErrorCode::name_clash,
                  in_quotes(path_) + " is taken by an earlier input, " + in_quotes(*owner_),
                  job.input.path);
    }
    if (chosen.size() > 1) refuse(std::to_string(chosen.size()) + " pages");
    owner_ = job.input.path;
  }

  void put(const Job& /*job*/, PageReport report) override {
    if (report.page) {
      try_writing(report, [&] {
        file_->add(report);
        if (holds_one_page_) commit();
        if (report.status == PageStatus::ok) report.output = path_;
      });
    }
    setting_.reporter.report(report);
  }

  void finish() override {
    if (holds_one_page_) return;
    PageReport report{.file = path_};
    try_writing(report, [this] { commit(); });
    if (report.error) setting_.reporter.report(report);
  }

 private:
  [[noreturn]] void refuse(const std::string& surplus) const {
    throw BatchOptionError("output", in_quotes(path_) + " holds one page, but there are " +
                                         surplus +
                                         "; choose one page, or name a folder or a .tiff file");
  }

  template <class Write>
  void try_writing(PageReport& report, const Write& write) {
    try {
      write();
    } catch (const std::system_error& error) {
      setting_.reporter.mark_unwritten(report, path_, error.code());
      setting_.reporter.stop(*report.error);
    }
  }

  void commit() {
    if (!file_->has_pages()) return;
    file_->finish();
    file_->commit();
  }

  Setting setting_;
  std::string path_;
  bool holds_one_page_;
  std::optional<std::string> owner_;
  std::optional<JoinedFile> file_;
};

}  // namespace

std::unique_ptr<Destination> make_page_sequence(Setting setting) {
  if (setting.options.output.empty()) return std::make_unique<PageStream>(setting);
  return std::make_unique<OneFile>(setting);
}

}  // namespace spool::pdf::batch
