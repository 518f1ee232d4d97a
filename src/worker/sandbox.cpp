#include "worker/sandbox.hpp"

#include <fcntl.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>
#include <set>

#include "os/fd.hpp"
#include "protocol/messages.hpp"

// seccomp decides which system calls there are, but cannot see a path. Landlock decides which
// files the one way of opening that is left, for reading, can reach.

namespace spool::worker {
namespace {

namespace fs = std::filesystem;

bool is_font_file(const fs::path& path) {
  const std::string extension = path.extension();
  return ::strcasecmp(extension.c_str(), ".ttf") == 0 ||
         ::strcasecmp(extension.c_str(), ".ttc") == 0 ||
         ::strcasecmp(extension.c_str(), ".otf") == 0;
}

// Landlock judges a file by where it really is, and people fill font folders with links.
void add_with_linked_fonts(const fs::path& folder, std::set<fs::path>& places) {
  std::error_code error;
  const fs::path real = fs::canonical(folder, error);
  if (error || !places.insert(real).second) return;
  fs::recursive_directory_iterator entry(real, fs::directory_options::skip_permission_denied,
                                         error);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    std::error_code dangling;
    if (!entry->is_symlink(dangling)) continue;
    if (entry->is_directory(dangling)) {
      add_with_linked_fonts(entry->path(), places);
    } else if (is_font_file(entry->path())) {
      places.insert(entry->path());
    }
  }
}

// Both return 0 or an error number.
int restrict_files(const std::vector<std::string>& folders) {
  // Every right of Landlock's first version. seccomp denies those that came later.
  landlock_ruleset_attr rights{};
  rights.handled_access_fs = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1U) - 1;
  const os::Fd ruleset(
      static_cast<int>(::syscall(SYS_landlock_create_ruleset, &rights, sizeof rights, 0)));
  if (!ruleset) return errno;

  std::set<fs::path> places;
  for (const std::string& folder : folders) add_with_linked_fonts(folder, places);
  for (const fs::path& place : places) {
    const os::Fd handle(::open(place.c_str(), O_PATH | O_CLOEXEC));
    if (!handle) continue;
    landlock_path_beneath_attr rule{};
    rule.allowed_access = LANDLOCK_ACCESS_FS_READ_FILE;
    if (std::error_code error; fs::is_directory(place, error)) {
      rule.allowed_access |= LANDLOCK_ACCESS_FS_READ_DIR;
    }
    rule.parent_fd = handle.get();
    // A place that takes no rule just stays out of reach.
    ::syscall(SYS_landlock_add_rule, ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  }
  return ::syscall(SYS_landlock_restrict_self, ruleset.get(), 0) == 0 ? 0 : errno;
}

int restrict_calls() {
  const std::unique_ptr<void, void (*)(void*)> filter(seccomp_init(SCMP_ACT_ERRNO(EPERM)),
                                                      seccomp_release);
  if (!filter) return ENOSYS;
  seccomp_attr_set(filter.get(), SCMP_FLTATR_API_SYSRAWRC, 1);
  // Before Linux 5.16 a filter also turns off store bypass, which slows all drawing and would
  // only guard the worker from itself.
  seccomp_attr_set(filter.get(), SCMP_FLTATR_CTL_SSB, 1);

  int error = 0;
  const auto allow = [&](int call, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    const int result =
        seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, call,
                               static_cast<unsigned>(conditions.size()), conditions.begin());
    if (result != 0) error = -result;
  };
  const auto equal = [](unsigned argument, auto value) {
    return scmp_arg_cmp{argument, SCMP_CMP_EQ, static_cast<scmp_datum_t>(value), 0};
  };
  const auto without = [](unsigned argument, scmp_datum_t flags) {
    return scmp_arg_cmp{argument, SCMP_CMP_MASKED_EQ, flags, 0};
  };

  for (const int call : {SCMP_SYS(read),
                         SCMP_SYS(pread64),
                         SCMP_SYS(write),
                         SCMP_SYS(writev),
                         SCMP_SYS(lseek),
                         SCMP_SYS(close),
                         SCMP_SYS(fstat),
                         SCMP_SYS(stat),
                         SCMP_SYS(newfstatat),
                         SCMP_SYS(getdents64),
                         SCMP_SYS(memfd_create),
                         SCMP_SYS(ftruncate),
                         SCMP_SYS(brk),
                         SCMP_SYS(munmap),
                         SCMP_SYS(mremap),
                         SCMP_SYS(futex),
                         SCMP_SYS(getrandom),
                         SCMP_SYS(clock_gettime),
                         SCMP_SYS(gettimeofday),
                         SCMP_SYS(time),
                         SCMP_SYS(getpid),
                         SCMP_SYS(getppid),
                         SCMP_SYS(gettid),
                         SCMP_SYS(rt_sigaction),
                         SCMP_SYS(rt_sigprocmask),
                         SCMP_SYS(rt_sigreturn),
                         SCMP_SYS(restart_syscall),
                         SCMP_SYS(exit),
                         SCMP_SYS(exit_group)}) {
    allow(call);
  }
  allow(SCMP_SYS(openat), {without(2, O_ACCMODE | O_CREAT | O_TRUNC | O_PATH)});
  allow(SCMP_SYS(mmap), {without(2, PROT_EXEC)});
  allow(SCMP_SYS(mprotect), {without(2, PROT_EXEC)});
  for (const int advice : {MADV_DONTNEED, MADV_HUGEPAGE})
    allow(SCMP_SYS(madvise), {equal(2, advice)});
  allow(SCMP_SYS(fcntl), {equal(1, F_ADD_SEALS)});
  allow(SCMP_SYS(sendmsg), {equal(0, protocol::worker_channel_fd)});
  allow(SCMP_SYS(recvmsg), {equal(0, protocol::worker_channel_fd)});
  allow(SCMP_SYS(tgkill), {equal(0, ::getpid())});  // For abort().
  return error != 0 ? error : -seccomp_load(filter.get());
}

}  // namespace

std::string enter_sandbox(const std::vector<std::string>& readable_folders) {
  ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);  // Without it, both of the following fail.
  ::prctl(PR_SET_DUMPABLE, 0);  // RLIMIT_CORE does not stop a dump that is piped to a collector.
  std::string gap;
  if (const int error = restrict_files(readable_folders)) {
    gap = std::string("Landlock is unavailable (") + std::strerror(error) +
          "), so workers can read any file that you can";
  }
  if (const int error = restrict_calls()) {
    gap += std::string(gap.empty() ? "" : "; ") + "seccomp is unavailable (" +
           std::strerror(error) + "), so workers can make any system call";
  }
  return gap;
}

}  // namespace spool::worker
