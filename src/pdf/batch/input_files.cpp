#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "pdf/batch/destination.hpp"
#include "pdf/batch/extensions.hpp"
#include "pdf/batch/hash.hpp"
#include "pdf/batch/joined_file.hpp"

namespace spool::pdf::batch {
namespace {

std::uint64_t company_of(const Job& job) {
  std::uint64_t company = 0;
  for (const int page : job.pages) company = hash_of(std::to_string(page), company);
  return company;
}

/// An input's pages are reported together, once their file has its name.
class InputFiles final : public Destination {
 public:
  InputFiles(Setting setting, std::unique_ptr<OutputFolder> folder)
      : Destination({.pages_in_order = true, .whole_inputs = true}, std::move(folder)),
        setting_(setting),
        sidecars_(setting.product == Product::images && setting.options.encode.text) {}

  void admit(Job& job, std::span<const int> chosen) override {
    folder()->take_names(job, chosen.first(1), sidecars_);
    if (folder()->resumes(job)) job.finished_before = find_all(job);
  }

  std::optional<PageReport> recall(const Job& job, std::size_t index) override {
    if (job.finished_before.empty()) return std::nullopt;
    return skipped_report(job, job.pages[index], path_of(job), job.finished_before[index]);
  }

  void put(const Job& job, PageReport report) override {
    if (!report.page || report.status == PageStatus::skipped) {
      return setting_.reporter.report(report);
    }
    const bool last = report.page == job.pages.back();
    held_.push_back(std::move(report));
    try {
      if (!write_error_) add(job, held_.back());
      if (!write_error_ && last && file_->has_pages()) commit(job);
    } catch (const std::system_error& error) {
      write_error_ = error.code();
    }
    held_.back().image = {};
    std::string().swap(held_.back().text);
    if (last || write_error_) release(job);
    if (last) write_error_.clear();
  }

  void abandon() override {
    file_.reset();
    for (PageReport& report : std::exchange(held_, {})) {
      if (report.status == PageStatus::ok) mark_cancelled(report);
      setting_.reporter.report(report);
    }
  }

 private:
  static std::string name_of(const Job& job) { return job.names.name(0, 1); }
  std::string path_of(const Job& job) const { return folder()->path_of(name_of(job)); }

  /// The records of all the job's pages, or none.
  std::vector<ResumeRecord> find_all(const Job& job) const {
    const auto output = os::size_and_time(path_of(job));
    const auto sidecar =
        sidecars_ ? os::size_and_time(sidecar_of(path_of(job))) : os::SizeAndTime{};
    if (!output || !sidecar) return {};
    const std::uint64_t company = company_of(job);
    std::vector<ResumeRecord> records;
    for (const int page : job.pages) {
      const std::uint64_t key = folder()->key_of(job, page, name_of(job), company);
      auto record = folder()->log().find(key, *output, *sidecar);
      if (!record) return {};
      records.push_back(std::move(*record));
    }
    return records;
  }

  void add(const Job& job, PageReport& report) {
    if (!file_) file_.emplace(path_of(job), setting_.product, setting_.options.encode);
    file_->add(report);
  }

  void commit(const Job& job) {
    file_->finish();
    if (job.fingerprint) folder()->log().append(records_of_held(job));
    file_->commit();
  }

  std::vector<ResumeRecord> records_of_held(const Job& job) const {
    const std::uint64_t company = company_of(job);
    const os::SizeAndTime output = file_->stamp();
    const os::SizeAndTime sidecar = file_->sidecar_stamp();
    std::vector<ResumeRecord> records;
    for (const PageReport& report : held_) {
      if (report.status != PageStatus::ok) continue;
      ResumeRecord& record = records.emplace_back(record_of(report));
      record.key = folder()->key_of(job, *report.page, name_of(job), company);
      record.output = output;
      record.sidecar = sidecar;
    }
    return records;
  }

  void release(const Job& job) {
    file_.reset();
    for (PageReport& report : std::exchange(held_, {})) {
      if (report.status == PageStatus::ok) {
        report.output = path_of(job);
        if (write_error_) setting_.reporter.mark_unwritten(report, path_of(job), write_error_);
      }
      setting_.reporter.report(report);
    }
  }

  Setting setting_;
  bool sidecars_;
  // Of the input whose pages are arriving.
  std::optional<JoinedFile> file_;
  std::vector<PageReport> held_;
  std::error_code write_error_;
};

}  // namespace

std::unique_ptr<Destination> make_input_files(Setting setting,
                                              std::unique_ptr<OutputFolder> folder) {
  return std::make_unique<InputFiles>(setting, std::move(folder));
}

}  // namespace spool::pdf::batch
