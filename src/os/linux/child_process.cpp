#include "os/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <locale>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

#include "os/linux/pidfd.hpp"

namespace spool::os {
namespace {

static_assert(std::is_same_v<pid_t, int>);

constexpr int child_channel_fd = 3;
// P_PIDFD, which glibc has named only since 2.36.
constexpr auto by_process_handle = static_cast<idtype_t>(3);

void check_spawn(int error) {
  if (error != 0) throw std::system_error(error, std::generic_category());
}

struct SpawnPlan {
  SpawnPlan() {
    ::posix_spawn_file_actions_init(&files);
    ::posix_spawnattr_init(&attributes);
  }
  SpawnPlan(const SpawnPlan&) = delete;
  SpawnPlan& operator=(const SpawnPlan&) = delete;
  ~SpawnPlan() {
    ::posix_spawn_file_actions_destroy(&files);
    ::posix_spawnattr_destroy(&attributes);
  }

  posix_spawn_file_actions_t files{};
  posix_spawnattr_t attributes{};
};

Fd duplicate_above_channel(int fd) {
  return checked_fd(::fcntl(fd, F_DUPFD_CLOEXEC, child_channel_fd + 1),
                    "cannot duplicate a descriptor");
}

void close_other_descriptors(SpawnPlan& plan) {
#if __GLIBC_PREREQ(2, 34)
  check_spawn(::posix_spawn_file_actions_addclosefrom_np(&plan.files, child_channel_fd + 1));
#else
  // This misses one that another thread opens meanwhile, so the worker closes them all again.
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc/self/fd", error), end;
       !error && entry != end; entry.increment(error)) {
    const int fd = std::atoi(entry->path().filename().c_str());
    if (fd > child_channel_fd && ::fcntl(fd, F_GETFD) == 0) {
      ::posix_spawn_file_actions_addclose(&plan.files, fd);
    }
  }
#endif
}

pid_t spawn_child(const ChildProcess::Setup& setup, int input_fd) {
  SpawnPlan plan;
  // A source with a low number is moved first, so that no step overwrites a later one's. Before
  // glibc 2.29, a descriptor that is duplicated onto itself also stays close-on-exec.
  std::vector<Fd> moved;
  const auto hand_over = [&](int source, int target) {
    if (source <= child_channel_fd)
      source = moved.emplace_back(duplicate_above_channel(source)).get();
    check_spawn(::posix_spawn_file_actions_adddup2(&plan.files, source, target));
  };
  hand_over(input_fd, STDIN_FILENO);
  hand_over(setup.error_fd, STDERR_FILENO);
  hand_over(setup.channel_fd, child_channel_fd);
  close_other_descriptors(plan);
  check_spawn(
      ::posix_spawn_file_actions_addopen(&plan.files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0));

  sigset_t signals;
  ::sigemptyset(&signals);
  check_spawn(::posix_spawnattr_setsigmask(&plan.attributes, &signals));
  ::sigfillset(&signals);
  check_spawn(::posix_spawnattr_setsigdefault(&plan.attributes, &signals));
  check_spawn(::posix_spawnattr_setflags(
      &plan.attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP));

  char* arguments[] = {const_cast<char*>(setup.program.c_str()), nullptr};
  std::vector<char*> environment;
  environment.reserve(setup.environment.size() + 1);
  for (const std::string& entry : setup.environment) {
    environment.push_back(const_cast<char*>(entry.c_str()));
  }
  environment.push_back(nullptr);

  pid_t pid = 0;
  check_spawn(::posix_spawn(&pid, setup.program.c_str(), &plan.files, &plan.attributes, arguments,
                            environment.data()));
  return pid;
}

bool is_our_child(pid_t pid) {
  siginfo_t status{};
  return ::waitid(P_PID, static_cast<id_t>(pid), &status, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace

// The child's standard input is a pipe to which nothing is ever written. The kernel is asked to
// send the child SIGKILL on any event there, and the only event is the closing of our end, which
// happens however this process ends. That needs nothing from the child, so it also ends one that is
// stopped or still loading. The parent-death signal cannot do this: the child must first ask for
// it, and it comes when a thread ends, so it has to be a signal that the child handles. Neither
// covers a child that is stopped before posix_spawn returns, if this process is killed before it
// does.
ChildProcess::ChildProcess(const Setup& setup) {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  Fd input(ends[0]);
  lifeline_.reset(ends[1]);
  // A host that has closed a standard stream may still write to its number.
  if (lifeline_.get() <= STDERR_FILENO) lifeline_ = duplicate(lifeline_.get());
  // Where the system refuses, a child that is running still notices that we have gone.
  if (::fcntl(input.get(), F_SETSIG, SIGKILL) == 0) ::fcntl(input.get(), F_SETFL, O_ASYNC);
  pid_ = spawn_child(setup, input.get());
  ::fcntl(input.get(), F_SETOWN, pid_);
  input.reset();

  handle_.reset(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
  // If the host has reaped it already, the handle could be a stranger's.
  if (!is_our_child(pid_)) {
    handle_.reset();
    pid_ = 0;
  }
}

ChildProcess::~ChildProcess() {
  kill();
  reap();
}

void ChildProcess::make_nicer(int steps) noexcept {
  if (pid_ == 0 || steps == 0) return;
  // It inherited the calling thread's value. The kernel caps the sum.
  ::setpriority(PRIO_PROCESS, static_cast<id_t>(pid_), ::getpriority(PRIO_PROCESS, 0) + steps);
}

std::uint64_t ChildProcess::private_memory() const {
  // A /proc that was mounted for another PID namespace would describe some other process.
  std::error_code ignored;
  if (pid_ == 0 ||
      std::filesystem::read_symlink("/proc/self", ignored) != std::to_string(::getpid())) {
    return 0;
  }
  std::ifstream pages("/proc/" + std::to_string(pid_) + "/statm");
  pages.imbue(std::locale::classic());
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::uint64_t shared = 0;
  if (!(pages >> mapped >> resident >> shared) || shared > resident) return 0;
  return (resident - shared) * static_cast<std::uint64_t>(::getpagesize());
}

void ChildProcess::kill() noexcept {
  if (pid_ == 0) return;
  if (handle_ && ::syscall(SYS_pidfd_send_signal, handle_.get(), SIGKILL, nullptr, 0) == 0) return;
  if (is_our_child(pid_)) ::kill(pid_, SIGKILL);
}

std::string ChildProcess::reap() {
  const pid_t pid = std::exchange(pid_, 0);
  if (pid == 0) return "ended";

  siginfo_t status{};
  const auto wait_for = [&status](idtype_t kind, int id) {
    while (::waitid(kind, static_cast<id_t>(id), &status, WEXITED) != 0) {
      if (errno != EINTR) return errno;
    }
    return 0;
  };
  // Linux 5.3 has the handle but cannot wait on it.
  int error = handle_ ? wait_for(by_process_handle, handle_.get()) : EINVAL;
  if (error == EINVAL) error = wait_for(P_PID, pid);
  if (error != 0) return "ended";

  const std::string number = std::to_string(status.si_status);
  if (status.si_code == CLD_EXITED) return "exited with status " + number;
  if (status.si_status == SIGKILL) {
    return "was killed by signal 9, perhaps because the system ran out of memory";
  }
  return "was killed by signal " + number + " (" + ::strsignal(status.si_status) + ")";
}

std::optional<MemoryLimit> inherited_memory_limit() noexcept {
  rlimit address_space{};
  rlimit data{};
  if (::getrlimit(RLIMIT_AS, &address_space) != 0 || ::getrlimit(RLIMIT_DATA, &data) != 0 ||
      std::min(address_space.rlim_cur, data.rlim_cur) == RLIM_INFINITY) {
    return std::nullopt;
  }
  return data.rlim_cur < address_space.rlim_cur ? MemoryLimit{data.rlim_cur, "ulimit -d"}
                                                : MemoryLimit{address_space.rlim_cur, "ulimit -v"};
}

}  // namespace spool::os
