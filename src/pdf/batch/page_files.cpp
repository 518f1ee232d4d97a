#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "os/atomic_file.hpp"
#include "pdf/batch/destination.hpp"
#include "pdf/batch/extensions.hpp"
#include "pdf/batch/text.hpp"

namespace spool::pdf::batch {
namespace {

class PageFiles final : public Destination {
 public:
  PageFiles(Setting setting, std::unique_ptr<OutputFolder> folder)
      : Destination({}, std::move(folder)),
        setting_(setting),
        sidecars_(setting.product == Product::images && setting.options.encode.text) {}

  void admit(Job& job, std::span<const int> chosen) override {
    if (chosen.size() > 1 && !folder()->names_pages()) {
      throw Error(ErrorCode::name_clash,
                  "its " + std::to_string(chosen.size()) + " pages would all be called " +
                      in_quotes(job.names.name(0, 1)) + ", as the name has no {page}",
                  job.input.path);
    }
    folder()->take_names(job, chosen, sidecars_);
  }

  std::optional<PageReport> recall(const Job& job, std::size_t index) override {
    if (!folder()->resumes(job)) return std::nullopt;
    const int page = job.pages[index];
    const std::string name = job.names.name(page, *job.page_count);
    std::string path = folder()->path_of(name);
    const auto output = os::size_and_time(path);
    const auto sidecar = sidecars_ ? os::size_and_time(sidecar_of(path)) : os::SizeAndTime{};
    if (!output || !sidecar) return std::nullopt;
    const auto record = folder()->log().find(folder()->key_of(job, page, name), *output, *sidecar);
    if (!record) return std::nullopt;
    return skipped_report(job, page, std::move(path), *record);
  }

  void put(const Job& job, PageReport report) override {
    if (report.status == PageStatus::ok) {
      const std::string name = job.names.name(*report.page, *job.page_count);
      const std::string path = folder()->path_of(name);
      try {
        write(job, report, name, path);
        report.output = path;
      } catch (const std::system_error& error) {
        setting_.reporter.mark_unwritten(report, path, error.code());
      }
    }
    setting_.reporter.report(report);
  }

 private:
  // The record goes first and the image last. So wherever a run is killed, an image that can be
  // seen has its text beside it, and will not be drawn again.
  void write(const Job& job, const PageReport& report, const std::string& name,
             const std::string& path) {
    os::AtomicFile file(path);
    file.write(setting_.product == Product::text ? bytes_of(report.text) : report.image.bytes());
    std::optional<os::AtomicFile> sidecar;
    if (sidecars_) sidecar.emplace(sidecar_of(path)).write(bytes_of(report.text));
    if (job.fingerprint) {
      ResumeRecord record = record_of(report);
      record.key = folder()->key_of(job, *report.page, name);
      record.output = file.stamp();
      if (sidecar) record.sidecar = sidecar->stamp();
      folder()->log().append({&record, 1});
    }
    if (sidecar) sidecar->commit();
    file.commit();
  }

  Setting setting_;
  bool sidecars_;
};

}  // namespace

std::unique_ptr<Destination> make_page_files(Setting setting,
                                             std::unique_ptr<OutputFolder> folder) {
  return std::make_unique<PageFiles>(setting, std::move(folder));
}

}  // namespace spool::pdf::batch
