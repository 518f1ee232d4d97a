// A library for LD_PRELOAD that gives the command the fault of a host, as ODD_HOST names it:
//   close    A file's time is set when it is closed, as on some network mounts.
//   rename   It is set when the file gets its name.
//   case     lstat finds a name in any letter case, as on a Windows share.
//   cgroup   The files "cgroup" and "mountinfo" stand for those in /proc/self.
//   threads  No thread can start, as under a low "ulimit -u", which does not bind root.

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>

namespace {

bool has_fault(std::string_view fault) {
  const char* const chosen = std::getenv("ODD_HOST");
  return chosen != nullptr && chosen == fault;
}

template <class Function>
Function* real(Function& /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

constexpr std::array<timespec, 2> other_time{{{0, UTIME_OMIT}, {1'000'000'000, 0}}};

[[gnu::constructor]] void spare_the_workers() { ::unsetenv("LD_PRELOAD"); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" {

int close(int fd) {
  if (has_fault("close") && (::fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY) {
    ::futimens(fd, other_time.data());
  }
  return real(close, "close")(fd);
}

int rename(const char* from, const char* to) noexcept {
  if (has_fault("rename")) ::utimensat(AT_FDCWD, from, other_time.data(), 0);
  return real(rename, "rename")(from, to);
}

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
  if (has_fault("rename")) ::utimensat(from_folder, from, other_time.data(), 0);
  return real(linkat, "linkat")(from_folder, from, to_folder, to, flags);
}

int lstat(const char* path, struct stat* status) noexcept {
  if (has_fault("case")) {
    std::error_code ignored;
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
      if (::strcasecmp(entry.path().c_str(), path) != 0) continue;
      return ::fstatat(AT_FDCWD, entry.path().c_str(), status, AT_SYMLINK_NOFOLLOW);
    }
  }
  return ::fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

FILE* fopen64(const char* path, const char* mode) {
  const std::string_view name = path;
  if (has_fault("cgroup") && (name == "/proc/self/cgroup" || name == "/proc/self/mountinfo")) {
    path += name.rfind('/') + 1;
  }
  return reinterpret_cast<FILE* (*)(const char*, const char*)>(::dlsym(RTLD_NEXT, "fopen64"))(path,
                                                                                              mode);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) noexcept {
  if (has_fault("threads")) return EAGAIN;
  return real(pthread_create, "pthread_create")(thread, attributes, body, argument);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
