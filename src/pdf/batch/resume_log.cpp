#include "pdf/batch/resume_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>
#include <utility>

#include "os/atomic_file.hpp"
#include "pdf/batch/text.hpp"

namespace spool::pdf::batch {
namespace {

constexpr std::string_view resume_file_name = ".spool-resume";
constexpr std::uint64_t file_mask = (std::uint64_t{1} << 20) - 1;
constexpr std::uint64_t offset_mask = (std::uint64_t{1} << 44) - 1;

}  // namespace

ResumeLog::ResumeLog(std::string folder, Shard shard)
    : folder_(std::move(folder)), own_path_(folder_ + std::string(resume_file_name)) {
  if (shard.count > 1) {
    own_path_ += '.' + std::to_string(shard.index) + "-of-" + std::to_string(shard.count);
  }
}

void ResumeLog::load(const CancelToken& token) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder_.empty() ? "." : folder_, error), end;
       !error && entry != end && !token.cancelled(); entry.increment(error)) {
    if (std::error_code ignored; entry->path().filename().native().starts_with(resume_file_name) &&
                                 entry->is_regular_file(ignored)) {
      load_file(entry->path().native(), token);
    }
  }
  std::sort(places_.begin(), places_.end(), [](Place a, Place b) { return a.key < b.key; });
}

void ResumeLog::load_file(const std::string& path, const CancelToken& token) {
  const std::uint64_t number = files_.size();
  files_.push_back(path);
  std::ifstream file(path, std::ios::binary);
  std::array<char, longest_resume_record> line{};
  for (std::uint64_t offset = 0; file.good() && !token.cancelled();
       offset += static_cast<std::uint64_t>(file.gcount())) {
    if (file.getline(line.data(), line.size())) {
      if (const auto record = parse_resume_record(line.data())) {
        places_.push_back({record->key, number & file_mask, offset & offset_mask});
      }
    } else if (!file.eof() && !file.bad()) {  // The line is too long for a record.
      offset += static_cast<std::uint64_t>(file.gcount());
      file.clear();
      file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
  }
}

std::optional<ResumeRecord> ResumeLog::find(std::uint64_t key, os::SizeAndTime output,
                                            os::SizeAndTime sidecar) {
  auto place = std::partition_point(places_.begin(), places_.end(),
                                    [key](Place other) { return other.key < key; });
  for (; place != places_.end() && place->key == key; ++place) {
    if (!last_read_ || last_read_file_ != place->file) {
      last_read_file_ = place->file;
      last_read_.reset(::open(files_[last_read_file_].c_str(), O_RDONLY | O_CLOEXEC));
    }
    std::array<char, longest_resume_record> buffer{};
    const ssize_t count =
        ::pread(last_read_.get(), buffer.data(), buffer.size(), static_cast<off_t>(place->offset));
    const std::string_view text(buffer.data(),
                                static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    auto record = parse_resume_record(text.substr(0, text.find('\n')));
    if (record && record->key == key && record->output == output && record->sidecar == sidecar) {
      return record;
    }
  }
  return std::nullopt;
}

void ResumeLog::append(std::span<const ResumeRecord> records) {
  std::string lines;
  if (!own_file_) {
    open_for_appending();
    const std::uint64_t size = os::size_and_time(own_file_.get())->size;
    char last = '\n';
    if (size > 0 && ::pread(own_file_.get(), &last, 1, static_cast<off_t>(size - 1)) < 0) {
      os::throw_errno("read");
    }
    if (last != '\n') lines = "\n";  // A torn record must not spoil the next.
  }
  for (const ResumeRecord& record : records) lines.append(format_resume_record(record)) += '\n';
  os::write_all(own_file_.get(), bytes_of(lines));
}

void ResumeLog::open_for_appending() {
  constexpr int flags = O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC;
  if (os::Fd file(::open(own_path_.c_str(), flags, 0666)); os::size_and_time(file.get())) {
    own_file_ = std::move(file);
    return;
  }
  // In a folder that users share, the usual name may be somebody else's.
  const std::string spare = own_path_ + '.' + os::unique_word();
  own_file_ = os::checked_fd(::open(spare.c_str(), flags | O_EXCL, 0666), "open");
}

}  // namespace spool::pdf::batch
