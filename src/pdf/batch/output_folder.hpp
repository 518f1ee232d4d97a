#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/job.hpp"
#include "pdf/batch/name_template.hpp"
#include "pdf/batch/resume_log.hpp"
#include "pdf/batch/taken_names.hpp"

namespace spool::pdf::batch {

/// The books of an output folder: what its files are called, who has taken which name in this run,
/// and what earlier runs have written. Names are relative to the folder.
class OutputFolder {
 public:
  /// `fingerprint` is that of the options.
  OutputFolder(const BatchOptions& options, NameTemplate names, std::uint64_t fingerprint);

  /// Makes the folder and, to resume, reads its records. Throws std::system_error.
  void open();
  std::string path_of(std::string_view name) const { return prefix_ + std::string(name); }
  bool names_pages() const { return names_.has_page(); }

  std::uint64_t family_of(const Input& input) const;
  void prepare(Job& job) const;

  /// Takes the names of these pages, and with `sidecars` those of their text files. If an earlier
  /// input has one of them it takes none, and throws Error.
  void take_names(const Job& job, std::span<const int> pages, bool sidecars);
  /// For a job that failed to open here, but that another shard may be writing. Which names it has
  /// is unknown, so take_names refuses the rest of its family.
  void put_names_in_doubt(const Job& job) { in_doubt_.try_emplace(job.family, *job.input.error); }

  /// `company` stands for the other pages in the same file, if any.
  std::uint64_t key_of(const Job& job, int page, std::string_view name,
                       std::uint64_t company = 0) const;
  /// True if the job's pages may be looked for in the log.
  bool resumes(const Job& job) const { return options_.resume && job.fingerprint; }
  ResumeLog& log() { return log_; }

 private:
  const BatchOptions& options_;
  std::string prefix_;  // Empty for the current folder.
  NameTemplate names_;
  std::uint64_t fingerprint_;
  TakenNames taken_;
  std::map<std::uint64_t, Error> in_doubt_;  // By family.
  ResumeLog log_;
};

/// What is kept of a report, without a key or stamps.
ResumeRecord record_of(const PageReport& report);
PageReport skipped_report(const Job& job, int page, std::string path, const ResumeRecord& record);

/// Throws Error if writing to `path` would destroy the job's own input.
void expect_other_than_input(const Job& job, const std::string& path);

}  // namespace spool::pdf::batch
