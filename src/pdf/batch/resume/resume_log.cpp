#include "pdf/batch/resume/resume_log.hpp"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <string_view>
#include <system_error>
#include <utility>

#include "os/atomic_file.hpp"
#include "os/file.hpp"
#include "pdf/batch/inputs/text.hpp"
#include "pdf/batch/naming/hash.hpp"

namespace spool::pdf::batch {
namespace {

constexpr const char* resume_file_name = ".spool-resume";
constexpr const char* index_file_name = ".spool-resume.index";

/// Scanning this much takes about a millisecond. Past it, the index is written again.
constexpr std::uint64_t most_unsaved_bytes = std::uint64_t{256} * 1024;

bool is_resume_file_name(std::string_view name) {
  return name.starts_with(resume_file_name) && name != index_file_name &&
         name.find('/') == std::string_view::npos;
}

std::uint64_t hash_before(int fd, std::uint64_t end) {
  const auto size = static_cast<std::size_t>(std::min<std::uint64_t>(end, longest_resume_record));
  return hash_of(os::read_range(fd, end - size, size));
}

}  // namespace

ResumeLog::ResumeLog(std::string folder, Shard shard, CancelToken token)
    : folder_(std::move(folder)), own_name_(resume_file_name), token_(std::move(token)) {
  if (shard.count > 1) {
    own_name_ += '.' + std::to_string(shard.index) + "-of-" + std::to_string(shard.count);
  }
}

std::optional<ResumeRecord> ResumeLog::find(std::uint64_t key, os::SizeAndTime output,
                                            os::SizeAndTime sidecar) {
  if (loaded_ == Loaded::nothing) load_known_files();
  for (;;) {
    for (const RecordPlace& place : places_of(key)) {
      auto record = read(place);
      if (record && record->key == key && record->output == output && record->sidecar == sidecar) {
        return record;
      }
    }
    if (loaded_ == Loaded::all_files) return std::nullopt;
    load_other_files();
  }
}

void ResumeLog::load_known_files() {
  loaded_ = Loaded::known_files;
  index_ = ResumeIndex::open(folder_ + index_file_name);
  if (index_) files_ = index_->files();
  if (!std::all_of(files_.begin(), files_.end(),
                   [this](auto& file) { return is_unchanged(file); })) {
    index_.reset();
    files_.clear();
  }
  for (std::size_t number = 0; number < files_.size(); ++number) scan(number);
  add_file(resume_file_name);
  add_file(own_name_);
  finish_loading(false);
}

void ResumeLog::load_other_files() {
  loaded_ = Loaded::all_files;
  const std::size_t known = files_.size();
  os::list_folder(folder_.empty() ? "." : folder_, [this](const os::FolderEntry& entry) {
    if (token_.cancelled()) return false;
    if (is_resume_file_name(entry.name)) add_file(entry.name);
    return true;
  });
  // A folder that has an index is large, so the next call should not have to list it again.
  if (files_.size() > known) finish_loading(index_ || index_saved_);
}

/// For an index that proves to be damaged.
void ResumeLog::load_without_index() {
  index_.reset();
  places_.clear();
  for (std::size_t number = 0; number < files_.size(); ++number) {
    files_[number].size = 0;
    scan(number);
  }
  finish_loading(true);
}

bool ResumeLog::is_unchanged(const IndexedFile& file) const {
  return is_resume_file_name(file.name) &&
         hash_before(os::open_regular_file(folder_ + file.name).get(), file.size) == file.end_hash;
}

void ResumeLog::add_file(const std::string& name) {
  const bool known = std::any_of(files_.begin(), files_.end(),
                                 [&](const IndexedFile& file) { return file.name == name; });
  if (known || files_.size() == RecordPlace::most_files || !os::size_and_time(folder_ + name))
    return;
  files_.push_back({.name = name});
  scan(files_.size() - 1);
}

/// Adds the places of a file's records, from where its last scan ended.
void ResumeLog::scan(std::size_t number) {
  constexpr std::size_t chunk_size = std::size_t{64} * 1024;
  IndexedFile& file = files_[number];
  const os::Fd fd = os::open_regular_file(folder_ + file.name);
  const std::uint64_t from = file.size;
  for (bool more = true; more && !token_.cancelled();) {
    const std::string chunk = os::read_range(fd.get(), file.size, chunk_size);
    more = chunk.size() == chunk_size;
    for (std::string_view rest = chunk; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      if (const auto record = parse_resume_record(line)) {
        places_.emplace_back(record->key, number, file.size);
      }
      // A line without its end is scanned again next time, unless it is too long for a record.
      if (line.size() == rest.size() && line.size() < longest_resume_record) break;
      const std::size_t size = std::min(line.size() + 1, rest.size());
      file.size += size;
      rest.remove_prefix(size);
    }
  }
  file.end_hash = hash_before(fd.get(), file.size);
  unsaved_bytes_ += file.size - from;
}

/// Sorts the scanned places and, if there are many, writes a new index.
void ResumeLog::finish_loading(bool must_save) {
  std::sort(places_.begin(), places_.end(), RecordPlace::by_key);
  if (token_.cancelled() || (!must_save && unsaved_bytes_ <= most_unsaved_bytes)) return;
  if (index_) {
    const auto indexed = index_->find(0, std::numeric_limits<std::uint64_t>::max());
    if (!indexed) return load_without_index();
    const auto middle = places_.insert(places_.end(), indexed->begin(), indexed->end());
    std::inplace_merge(places_.begin(), middle, places_.end(), RecordPlace::by_key);
    index_.reset();
  }
  try {
    ResumeIndex::write(folder_ + index_file_name, files_, places_);
    unsaved_bytes_ = 0;
    index_saved_ = true;
  } catch (const std::system_error&) {
    // The index only saves time, so a folder that is read-only or full goes without it.
  }
}

std::vector<RecordPlace> ResumeLog::places_of(std::uint64_t key) {
  std::vector<RecordPlace> places;
  if (index_) {
    if (auto indexed = index_->find(key, key)) {
      places = std::move(*indexed);
    } else {
      load_without_index();
    }
  }
  const auto [first, end] =
      std::equal_range(places_.begin(), places_.end(), RecordPlace(key, 0, 0), RecordPlace::by_key);
  places.insert(places.end(), first, end);
  return places;
}

std::optional<ResumeRecord> ResumeLog::read(const RecordPlace& place) {
  if (!last_read_ || last_read_file_ != place.file()) {
    last_read_file_ = place.file();
    last_read_ = os::open_regular_file(folder_ + files_[last_read_file_].name);
  }
  const std::string text = os::read_range(last_read_.get(), place.offset(), longest_resume_record);
  return parse_resume_record(std::string_view(text).substr(0, text.find('\n')));
}

void ResumeLog::append(std::span<const ResumeRecord> records) {
  std::string lines;
  if (!own_file_) {
    open_own_file();
    const std::uint64_t size = os::size_and_time(own_file_.get()).value_or(os::SizeAndTime{}).size;
    // A torn record must not spoil the next.
    if (size > 0 && os::read_range(own_file_.get(), size - 1, 1) != "\n") lines = "\n";
  }
  for (const ResumeRecord& record : records) lines.append(format_resume_record(record)) += '\n';
  os::write_all(own_file_.get(), bytes_of(lines));
}

void ResumeLog::open_own_file() {
  try {
    own_file_ = os::open_for_appending(folder_ + own_name_);
  } catch (const std::system_error&) {
    // In a folder that users share, the usual name may be somebody else's.
    own_file_ = os::open_for_appending(folder_ + own_name_ + '.' + os::unique_word());
  }
}

}  // namespace spool::pdf::batch
