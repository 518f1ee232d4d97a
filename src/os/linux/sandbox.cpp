#include "os/sandbox.hpp"

#include <fcntl.h>
#include <seccomp.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <set>

#include "os/fd.hpp"

// The sandbox has two layers. seccomp limits the system calls, and lets files be opened only for
// reading. It cannot see a path, so Landlock limits which files those are.

namespace spool::os {
namespace {

namespace fs = std::filesystem;

// The first version of Landlock's interface, as linux/landlock.h has it. It is declared here so
// that a build with older kernel headers still uses Landlock when it runs on a newer kernel.
namespace landlock {

#ifdef SYS_landlock_create_ruleset
constexpr long create_ruleset = SYS_landlock_create_ruleset;
#else
constexpr long create_ruleset = 444;  // On every architecture for which PDFium is built.
#endif
constexpr long add_rule = create_ruleset + 1;
constexpr long restrict_self = create_ruleset + 2;

constexpr int rule_path_beneath = 1;
constexpr std::uint64_t read_file = 1U << 2U;
constexpr std::uint64_t read_folder = 1U << 3U;
constexpr std::uint64_t all_rights = (1U << 13U) - 1;  // seccomp denies those of later versions.

struct [[gnu::packed]] PathRule {
  std::uint64_t allowed;
  std::int32_t place;
};

}  // namespace landlock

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
  const std::uint64_t handled = landlock::all_rights;
  const Fd ruleset(
      static_cast<int>(::syscall(landlock::create_ruleset, &handled, sizeof handled, 0)));
  if (!ruleset) return errno;

  std::set<fs::path> places;
  for (const std::string& folder : folders) add_with_linked_fonts(folder, places);
  for (const fs::path& place : places) {
    const Fd handle(::open(place.c_str(), O_PATH | O_CLOEXEC));
    if (!handle) continue;
    landlock::PathRule rule{landlock::read_file, handle.get()};
    if (std::error_code error; fs::is_directory(place, error))
      rule.allowed |= landlock::read_folder;
    // If the kernel refuses the rule, the place stays unreadable.
    ::syscall(landlock::add_rule, ruleset.get(), landlock::rule_path_beneath, &rule, 0);
  }
  return ::syscall(landlock::restrict_self, ruleset.get(), 0) == 0 ? 0 : errno;
}

int restrict_calls(int channel) {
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
  // Before glibc 2.37, qsort chooses between a stable sort and another by this, and ignores a
  // failure.
  allow(SCMP_SYS(sysinfo));
#ifdef SPOOL_SANITIZED
  // A sanitizer's runtime tests whether an address is readable by writing it to a pipe.
  for (const int call : {SCMP_SYS(pipe), SCMP_SYS(pipe2), SCMP_SYS(sigaltstack)}) allow(call);
#endif
  allow(SCMP_SYS(openat), {without(2, O_ACCMODE | O_CREAT | O_TRUNC | O_PATH)});
  allow(SCMP_SYS(mmap), {without(2, PROT_EXEC)});
  allow(SCMP_SYS(mprotect), {without(2, PROT_EXEC)});
  for (const int advice : {MADV_DONTNEED, MADV_HUGEPAGE})
    allow(SCMP_SYS(madvise), {equal(2, advice)});
  // The C library uses the last two to list a folder.
  for (const int command : {F_ADD_SEALS, F_GETFL, F_SETFD}) {
    allow(SCMP_SYS(fcntl), {equal(1, command)});
  }
  allow(SCMP_SYS(sendmsg), {equal(0, channel)});
  allow(SCMP_SYS(recvmsg), {equal(0, channel)});
  allow(SCMP_SYS(tgkill), {equal(0, ::getpid())});  // For abort().
  return error != 0 ? error : -seccomp_load(filter.get());
}

}  // namespace

std::string enter_sandbox(const std::vector<std::string>& font_folders, int channel) {
  ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);  // Without it, both of the following fail.
  ::prctl(PR_SET_DUMPABLE, 0);  // RLIMIT_CORE does not stop a dump that is piped to a collector.
  std::string gap;
  if (const int error = restrict_files(font_folders)) {
    gap = std::string("Landlock is unavailable (") + std::strerror(error) +
          "), so workers can read any file that you can";
  }
  if (const int error = restrict_calls(channel)) {
    gap += std::string(gap.empty() ? "" : "; ") + "seccomp is unavailable (" +
           std::strerror(error) + "), so workers can make any system call";
  }
  return gap;
}

}  // namespace spool::os
