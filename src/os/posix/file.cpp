#include "os/file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cwctype>
#include <random>
#include <span>

#include "base/text.hpp"
#include "os/input_file.hpp"

namespace spool::os {
namespace {

std::optional<SizeAndTime> size_and_time_in(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  // Unsigned, so that a date past the year 2262 wraps instead of overflowing.
  const std::uint64_t modified = static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 +
                                 static_cast<std::uint64_t>(status.st_mtim.tv_nsec);
  return SizeAndTime{static_cast<std::uint64_t>(status.st_size),
                     static_cast<std::int64_t>(modified)};
}

}  // namespace

std::optional<SizeAndTime> size_and_time(const std::string& path) noexcept {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? size_and_time_in(status) : std::nullopt;
}

std::optional<SizeAndTime> size_and_time(int fd) noexcept {
  struct stat status {};
  return ::fstat(fd, &status) == 0 ? size_and_time_in(status) : std::nullopt;
}

Fd open_regular_file(const std::string& path) noexcept {
  if (!size_and_time(path)) return {};
  return Fd(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

std::string read_range(int fd, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  try {
    bytes.resize(read_at(fd, offset, std::as_writable_bytes(std::span(bytes))));
  } catch (const std::system_error&) {
    bytes.clear();
  }
  return bytes;
}

Fd open_for_appending(const std::string& path) {
  constexpr int flags = O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC;
  Fd file = checked_fd(::open(path.c_str(), flags, 0666), "open");
  if (!size_and_time(file.get())) throw std::system_error(EINVAL, std::generic_category(), "open");
  return file;
}

Fd open_for_writing(const std::string& path) {
  constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC;
  return checked_fd(::open(path.c_str(), flags, 0666), "open");
}

bool may_write_in(const std::string& folder) noexcept {
  return ::faccessat(AT_FDCWD, folder.c_str(), W_OK | X_OK, AT_EACCESS) == 0 || errno == ENOENT;
}

std::optional<std::uint64_t> file_size_limit() noexcept {
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return {};
  return limit.rlim_cur;
}

bool is_over_quota(std::error_code error) noexcept {
  return error == std::error_condition(EDQUOT, std::generic_category());
}

bool is_folder(const std::filesystem::path& path) noexcept {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

bool is_pipe_or_device(const std::filesystem::path& path) noexcept {
  std::error_code ignored;
  return std::filesystem::is_other(std::filesystem::status(path, ignored));
}

bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other) noexcept {
  std::error_code ignored;
  return std::filesystem::equivalent(one, other, ignored);
}

bool is_present(const std::filesystem::path& path) noexcept {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0;
}

bool is_link(const std::string& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode);
}

std::filesystem::path absolute_path(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored);
}

void make_folders(const std::string& folder) { std::filesystem::create_directories(folder); }

std::error_code list_folder(const std::string& folder,
                            const std::function<bool(const FolderEntry&)>& visit) {
  std::error_code error;
  std::filesystem::directory_iterator entry(folder, error);
  const auto kind = [&entry] {
    using Kind = FolderEntry::Kind;
    std::error_code ignored;
    if (!entry->is_symlink(ignored) && entry->is_directory(ignored)) return Kind::folder;
    return entry->is_regular_file(ignored) || !entry->exists(ignored) ? Kind::file : Kind::other;
  };
  while (!error && entry != std::filesystem::directory_iterator() &&
         visit({entry->path().filename().string(), kind})) {
    entry.increment(error);
  }
  return error;
}

std::string without_case(std::string_view name) {
  std::string folded;
  while (!name.empty()) {
    const base::Character character = base::first_character(name);
    if (character.size > 1) {
      // Whatever the user's locale. Never freed, since threads may use it while the program exits.
      static auto* const unicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
      const wint_t code = character.code;
      // The capital, since two small letters may share one. No name can hold the NULs.
      folded +=
          '\0' + std::to_string(unicode != nullptr ? ::towupper_l(code, unicode) : code) + '\0';
    } else {
      folded += base::lower_case(name.substr(0, 1));
    }
    name.remove_prefix(std::max<std::size_t>(character.size, 1));
  }
  return folded;
}

bool ignores_case(const std::string& folder) {
  const std::string ending = std::to_string(std::random_device()()) + ".tmp";
  const std::filesystem::path probe = std::filesystem::path(folder) / (".spool-" + ending);
  if (!Fd(::open(probe.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600))) return false;
  const bool found = is_present(std::filesystem::path(folder) / (".SPOOL-" + ending));
  ::unlink(probe.c_str());
  return found;
}

std::string why_name_is_refused(std::string_view /*name*/) { return {}; }

std::vector<std::string> expand_wildcards(const std::string& path) { return {path}; }

}  // namespace spool::os
