#include "pdf/batch/output_folder.hpp"

#include <filesystem>
#include <utility>

#include "pdf/batch/extensions.hpp"
#include "pdf/batch/fingerprint.hpp"
#include "pdf/batch/hash.hpp"
#include "pdf/batch/text.hpp"

namespace spool::pdf::batch {
namespace {

std::string prefix_of(const std::filesystem::path& folder) {
  return folder == "." ? std::string() : (folder / "").native();
}

}  // namespace

OutputFolder::OutputFolder(const BatchOptions& options, NameTemplate names,
                           std::uint64_t fingerprint)
    : options_(options),
      prefix_(prefix_of(options.output)),
      names_(std::move(names)),
      fingerprint_(fingerprint),
      log_(prefix_, options.shard) {}

void OutputFolder::open() {
  std::filesystem::create_directories(options_.output);
  if (options_.resume) log_.load(options_.token);
}

std::uint64_t OutputFolder::family_of(const Input& input) const {
  return hash_of(names_.bind(input.folder, input.file_name()).family());
}

void OutputFolder::prepare(Job& job) const {
  job.names = names_.bind(job.input.folder, job.input.file_name());
  job.family = hash_of(job.names.family());
  // Before the open: a file that changes in between is then stale, instead of wrongly fresh.
  if (job.input.share.ours) job.fingerprint = fingerprint_of(job.input);
}

void OutputFolder::take_names(const Job& job, std::span<const int> pages, bool sidecars) {
  if (const auto doubt = in_doubt_.find(job.family); doubt != in_doubt_.end()) {
    throw Error(doubt->second.code(),
                "its names may be taken by an earlier input, " + in_quotes(doubt->second.file()) +
                    ", which this shard could not open: " + std::string(doubt->second.cause()),
                job.input.path);
  }
  const auto for_each_name = [&](const auto& visit) {
    for (const int page : pages) {
      const std::string name = job.names.name(page, *job.page_count);
      visit(name);
      if (sidecars) visit(sidecar_of(name));
    }
  };
  for_each_name([&](const std::string& name) {
    if (const auto owner = taken_.owner_of(name)) {
      throw Error(ErrorCode::name_clash,
                  in_quotes(path_of(name)) + " is taken by an earlier input, " + in_quotes(*owner),
                  job.input.path);
    }
    if (name.ends_with(job.input.file_name())) expect_other_than_input(job, path_of(name));
  });
  taken_.begin_owner(job.input.path);
  for_each_name([&](const std::string& name) { taken_.take(name); });
}

std::uint64_t OutputFolder::key_of(const Job& job, int page, std::string_view name,
                                   std::uint64_t company) const {
  return hash_of(std::to_string(*job.fingerprint) + ' ' + std::to_string(fingerprint_) + ' ' +
                 std::to_string(page) + ' ' + std::to_string(company) + ' ' + std::string(name));
}

ResumeRecord record_of(const PageReport& report) {
  return {.width = report.width,
          .height = report.height,
          .dpi = report.dpi,
          .chars = report.chars,
          .warnings = report.warnings};
}

PageReport skipped_report(const Job& job, int page, std::string path, const ResumeRecord& record) {
  PageReport report = job.report_of(page, PageStatus::skipped);
  report.output = std::move(path);
  report.width = record.width;
  report.height = record.height;
  report.dpi = record.dpi;
  report.chars = record.chars;
  report.warnings = record.warnings;
  return report;
}

void expect_other_than_input(const Job& job, const std::string& path) {
  if (std::error_code ignored; std::filesystem::equivalent(job.input.path, path, ignored)) {
    throw Error(ErrorCode::name_clash, in_quotes(path) + " is the input itself", job.input.path);
  }
}

}  // namespace spool::pdf::batch
