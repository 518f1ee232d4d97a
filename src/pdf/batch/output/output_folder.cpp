#include "pdf/batch/output/output_folder.hpp"

#include <filesystem>
#include <utility>

#include "base/quote.hpp"
#include "os/atomic_file.hpp"
#include "os/file.hpp"
#include "pdf/batch/naming/extensions.hpp"
#include "pdf/batch/naming/hash.hpp"

namespace spool::pdf::batch {
namespace {

std::string prefix_of(const std::filesystem::path& folder) {
  return folder == "." ? std::string() : (folder / "").string();
}

/// Makes a file that would be called `path`, and drops it before it has that name.
std::error_code try_creating(const std::string& path) {
  try {
    const os::AtomicFile probe(path);
    return {};
  } catch (const std::system_error& error) {
    return error.code();
  }
}

}  // namespace

OutputFolder::OutputFolder(const std::filesystem::path& path, NameTemplate names)
    : prefix_(prefix_of(path)), names_(std::move(names)) {}

void OutputFolder::create() const {
  if (!prefix_.empty()) os::make_folders(prefix_);
}

std::uint64_t OutputFolder::clash_key_of(const Input& input) const {
  return hash_of(os::without_case(names_.bind(input.folder, input.file_name()).clash_key()));
}

void OutputFolder::prepare(BatchItem& item) const {
  item.names = names_.bind(item.input.folder, item.input.file_name());
  item.clash_key = hash_of(os::without_case(item.names.clash_key()));
}

void OutputFolder::take_names(const BatchItem& item, std::span<const int> pages,
                              std::string_view sidecars) {
  if (const auto unknown = unknown_names_.find(item.clash_key); unknown != unknown_names_.end()) {
    throw Error(unknown->second.code(),
                "its names may be taken by an earlier input, " +
                    base::in_quotes(unknown->second.file()) +
                    ", which this shard could not open: " + std::string(unknown->second.cause()),
                item.input.name);
  }
  const std::string input_name =
      os::without_case(std::filesystem::path(item.input.path()).filename().string());
  const auto for_each_name = [&](const auto& visit) {
    for (const int page : pages) {
      const std::string name = item.name_of(page);
      visit(name);
      if (!sidecars.empty()) visit(sidecar_of(name, sidecars));
    }
  };
  for_each_name([&](const std::string& name) {
    // The caller of Batch::add may have taken the input's name from anywhere.
    const std::string why = stays_inside(name) ? os::why_name_is_refused(name)
                                               : "that is no name inside the output folder";
    if (!why.empty()) {
      throw Error(ErrorCode::io, "cannot write " + base::in_quotes(path_of(name)) + ": " + why,
                  item.input.name);
    }
    const std::string folded = os::without_case(name);
    if (const auto owner = owner_of(name, folded)) {
      throw Error(ErrorCode::name_clash,
                  base::in_quotes(path_of(name)) + " is taken by an earlier input, " +
                      base::in_quotes(*owner),
                  item.input.name);
    }
    if (folded.ends_with(input_name)) expect_other_than_input(item, path_of(name));
  });
  taken_.begin_owner(item.input.name);
  bool has_folded = false;
  for_each_name([&](const std::string& name) {
    taken_.take(name);
    const std::string folded = os::without_case(name);
    if (folded == name) return;
    if (!std::exchange(has_folded, true)) folded_.begin_owner(item.input.name);
    folded_.take(folded);
  });
}

std::optional<std::string> OutputFolder::owner_of(const std::string& name,
                                                  const std::string& folded) {
  if (auto owner = taken_.owner_of(name)) return owner;
  auto owner = taken_.owner_of(folded);
  if (!owner) owner = folded_.owner_of(folded);
  if (!owner) return std::nullopt;
  if (!ignores_case_) ignores_case_ = os::ignores_case(prefix_);
  return *ignores_case_ ? owner : std::nullopt;
}

void OutputFolder::check_writable(const BatchItem& item, PageReport& report,
                                  Reporter& reporter) const {
  const std::string path = path_of(item.name_of(*report.page));
  // A missing folder will be made in the nearest one above it that exists.
  std::filesystem::path folder = std::filesystem::path(path).parent_path();
  while (folder.has_relative_path() && !os::is_present(folder)) folder = folder.parent_path();
  if (os::may_write_in(folder.empty() ? "." : folder.string())) return;
  // Some network mounts answer that question wrongly, so only a real attempt fails a page.
  if (const std::error_code why = try_creating(path)) mark_unwritten(item, report, why, reporter);
}

void OutputFolder::mark_unwritten(const BatchItem& item, PageReport& report, std::error_code why,
                                  Reporter& reporter) const {
  reporter.mark_unwritten(report, path_of(item.name_of(*report.page)), why);
  const bool denied =
      why == std::errc::permission_denied || why == std::errc::operation_not_permitted;
  if (denied && try_creating(path_of("probe"))) reporter.stop(*report.error);
}

void expect_other_than_input(const BatchItem& item, const std::string& path) {
  if (os::is_same_file(item.input.path(), path)) {
    throw Error(ErrorCode::name_clash, base::in_quotes(path) + " is the input itself",
                item.input.name);
  }
}

}  // namespace spool::pdf::batch
