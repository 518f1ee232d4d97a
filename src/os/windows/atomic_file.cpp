#include "os/atomic_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <utility>
#include <vector>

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

bool is_marked_for_removal(int fd) {
  FILE_STANDARD_INFO file{};
  GetFileInformationByHandleEx(to_handle(fd), FileStandardInfo, &file, sizeof file);
  return file.DeletePending != 0;
}

// A scanner that opens the file cannot get in the way of this, since we have never closed it.
// Returns the error, if any.
DWORD rename_open_file(int fd, const std::wstring& name) {
  const std::size_t name_size = name.size() * sizeof(wchar_t);
  std::vector<std::byte> request(sizeof(FILE_RENAME_INFO) + name_size);
  reinterpret_cast<FILE_RENAME_INFO*>(request.data())->FileNameLength =
      static_cast<DWORD>(name_size);
  std::memcpy(&request[offsetof(FILE_RENAME_INFO, FileName)], name.data(), name_size);
  const auto attempt = [&](int kind, DWORD flags) {
    std::memcpy(request.data(), &flags, sizeof flags);
    return SetFileInformationByHandle(to_handle(fd), static_cast<FILE_INFO_BY_HANDLE_CLASS>(kind),
                                      request.data(), static_cast<DWORD>(request.size())) != 0;
  };
  // The newer request replaces even a file that is open, but few file systems besides NTFS have it.
  constexpr int rename_info_ex = 22;
  constexpr DWORD replace = 1;
  constexpr DWORD posix_semantics = 2;
  return attempt(rename_info_ex, replace | posix_semantics) || attempt(FileRenameInfo, replace)
             ? ERROR_SUCCESS
             : GetLastError();
}

// In milliseconds. A file that is in use gives the same error as one that we may never replace.
DWORD patience_for(const std::string& path) {
  constexpr DWORD for_a_scanner = 30'000;  // Some send the file to a server, and await its verdict.
  constexpr DWORD for_a_removal = 500;     // Until that ends, the file refuses everybody.
  const DWORD attributes = GetFileAttributesW(system_path(path).c_str());
  if (attributes != INVALID_FILE_ATTRIBUTES &&
      (attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY)) != 0) {
    return 0;
  }
  const bool in_use = open_path(path, DELETE, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT) ||
                      GetLastError() == ERROR_SHARING_VIOLATION;
  return in_use ? for_a_scanner : for_a_removal;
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
  constexpr DWORD longest_pause = 100;  // In milliseconds.
  const std::wstring name = system_path(path_);
  const bool marked = is_local(fd_.get());
  DWORD waited = 0;
  DWORD patience = 0;
  for (DWORD pause = 1;; pause = std::min(2 * pause, longest_pause)) {
    // A file system that never took the mark may refuse this too.
    if (marked && !mark_for_removal(fd_.get(), false) && is_marked_for_removal(fd_.get())) {
      throw_win32(ERROR_DELETE_PENDING, "rename");
    }
    const DWORD error = rename_open_file(fd_.get(), name);
    if (error == ERROR_SUCCESS) break;
    if (marked) mark_for_removal(fd_.get(), true);
    if (error != ERROR_SHARING_VIOLATION && error != ERROR_ACCESS_DENIED)
      throw_win32(error, "rename");
    patience = std::max(patience, patience_for(path_));
    if (waited >= patience) throw_win32(error, "rename");
    Sleep(pause);
    waited += pause;
  }
  fd_.reset();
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
  // Some servers refuse to write to a marked file, or to take the mark off again.
  if (is_local(fd_.get())) mark_for_removal(fd_.get(), true);
  staged_path_ = std::move(staged);
  return true;
}

}  // namespace spool::os
