#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/naming/name_template.hpp"
#include "pdf/batch/naming/taken_names.hpp"
#include "pdf/batch/output/batch_item.hpp"
#include "pdf/batch/output/reporter.hpp"

namespace spool::pdf::batch {

/// Knows what the files of an output folder are called, which input has taken which name in this
/// run, and whether they can be written. Names are relative to the folder.
class OutputFolder {
 public:
  OutputFolder(const std::filesystem::path& path, NameTemplate names);

  /// Makes the folder if it is missing. Throws std::system_error.
  void create() const;
  /// With an empty name it is the folder's own path: empty, or ending in a slash.
  std::string path_of(std::string_view name) const { return prefix_ + std::string(name); }
  bool names_pages() const { return names_.has_page(); }

  std::uint64_t clash_key_of(const Input& input) const;
  /// Sets the item's `names` and `clash_key`.
  void prepare(BatchItem& item) const;

  /// Takes the names of these pages, and with the extension `sidecars` those of their text files.
  /// If an earlier input has one of them it takes none, and throws Error.
  void take_names(const BatchItem& item, std::span<const int> pages, std::string_view sidecars);
  /// For an item that failed to open here, but that another shard may be writing. Its names are
  /// unknown, so take_names refuses later items with the same clash key.
  void mark_names_unknown(const BatchItem& item) {
    unknown_names_.try_emplace(item.clash_key, *item.input.error);
  }

  /// Marks a page as failed, before it is made, if no file can be made where it belongs.
  void check_writable(const BatchItem& item, PageReport& report, Reporter& reporter) const;
  /// As Reporter::mark_unwritten. It also stops the batch if this folder itself refuses files.
  void mark_unwritten(const BatchItem& item, PageReport& report, std::error_code why,
                      Reporter& reporter) const;

 private:
  std::optional<std::string> owner_of(const std::string& name, const std::string& folded);

  std::string prefix_;  // Empty for the current folder.
  NameTemplate names_;
  TakenNames taken_;
  TakenNames folded_;                 // Those that os::without_case changes, as it gives them.
  std::optional<bool> ignores_case_;  // Found out only once two names differ in nothing else.
  std::map<std::uint64_t, Error> unknown_names_;  // By clash key.
};

/// Throws Error if writing to `path` would destroy the item's own input.
void expect_other_than_input(const BatchItem& item, const std::string& path);

}  // namespace spool::pdf::batch
