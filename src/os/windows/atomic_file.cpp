#include "os/atomic_file.hpp"

#include <array>
#include <cstdio>
#include <utility>

#include "base/assert.hpp"
#include "os/windows/path.hpp"

extern "C" BOOLEAN NTAPI SystemFunction036(void* buffer, ULONG size);  // RtlGenRandom

namespace spool::os {
namespace {

/// The system removes a marked file when its last handle closes, however the process ends.
bool mark_for_removal(int fd, bool marked) {
  FILE_DISPOSITION_INFO disposition{static_cast<BOOLEAN>(marked)};
  return SetFileInformationByHandle(to_handle(fd), FileDispositionInfo, &disposition,
                                    sizeof disposition) != 0;
}

}  // namespace

std::string unique_word() {
  std::array<unsigned, 2> bits{};
  if (SystemFunction036(bits.data(), sizeof bits) == 0) throw_last_error("no random numbers");
  char word[17];
  std::snprintf(word, sizeof word, "%08x%08x", bits[0], bits[1]);
  return word;
}

AtomicFile::AtomicFile(std::string path, Staging staging) : path_(std::move(path)) {
  const std::size_t name_at = path_.starts_with(folder()) ? folder().size() : 0;
  if (!why_name_is_refused(path_.substr(name_at)).empty()) {
    throw_win32(ERROR_INVALID_NAME, "open");
  }
  if (open(staging)) return;
  if (GetLastError() == ERROR_PATH_NOT_FOUND) {
    make_folders(folder());
    if (open(staging)) return;
  }
  throw_last_error("open");
}

AtomicFile::~AtomicFile() {
  fd_.reset();
  if (!staged_path_.empty()) DeleteFileW(system_path(staged_path_).c_str());
}

SizeAndTime AtomicFile::stamp() const {
  const auto stamp = size_and_time(fd_.get());
  if (!stamp) throw_last_error("examine");
  return *stamp;
}

void AtomicFile::commit() {
  SPOOL_ASSERT(fd_);
  mark_for_removal(fd_.get(), false);  // If this fails, the rename finds no file.
  fd_.reset();
  const std::wstring from = system_path(staged_path_);
  const std::wstring to = system_path(path_);
  // A virus scanner or an indexer may have either file open for a moment.
  for (DWORD pause = 1; MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) == 0;
       pause *= 2) {
    const DWORD error = GetLastError();
    const bool in_use = error == ERROR_SHARING_VIOLATION || error == ERROR_ACCESS_DENIED;
    if (!in_use || pause > 256) throw_win32(error, "rename");
    Sleep(pause);
  }
  staged_path_.clear();
}

std::string AtomicFile::folder() const {
  const std::size_t end = path_.find_last_of(path_separators);
  if (end != std::string::npos) return path_.substr(0, end + 1);
  return path_.find(':') == 1 ? path_.substr(0, 2) : "./";  // As in "C:page.png".
}

std::string AtomicFile::hidden_name() const {
  return folder() + ".spool-" + unique_word() + ".tmp";
}

bool AtomicFile::open(Staging /*staging*/) {
  std::string staged = hidden_name();
  fd_ = open_path(staged, GENERIC_WRITE | FILE_READ_ATTRIBUTES | DELETE, CREATE_NEW);
  if (!fd_) return false;
  mark_for_removal(fd_.get(), true);
  staged_path_ = std::move(staged);
  return true;
}

}  // namespace spool::os
