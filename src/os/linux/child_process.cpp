#include "os/child_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <vector>

namespace spool::os {
namespace {

constexpr int child_channel_fd = 3;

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

pid_t spawn_child(const ChildProcess::Setup& setup) {
  SpawnPlan plan;
  // In this order no step overwrites a later one's source, as a channel is never a standard stream.
  check_spawn(::posix_spawn_file_actions_adddup2(&plan.files, setup.error_fd, STDERR_FILENO));
  check_spawn(::posix_spawn_file_actions_adddup2(&plan.files, setup.channel_fd, child_channel_fd));
  check_spawn(::posix_spawn_file_actions_addclosefrom_np(&plan.files, child_channel_fd + 1));
  check_spawn(
      ::posix_spawn_file_actions_addopen(&plan.files, STDIN_FILENO, "/dev/null", O_RDWR, 0));
  check_spawn(::posix_spawn_file_actions_adddup2(&plan.files, STDIN_FILENO, STDOUT_FILENO));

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

ChildProcess::ChildProcess(const Setup& setup)
    : pid_(spawn_child(setup)), handle_(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0))) {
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
  int error = handle_ ? wait_for(P_PIDFD, handle_.get()) : EINVAL;
  if (error == EINVAL) error = wait_for(P_PID, pid);
  if (error != 0) return "ended";

  const std::string number = std::to_string(status.si_status);
  if (status.si_code == CLD_EXITED) return "exited with status " + number;
  if (status.si_status == SIGKILL) {
    return "was killed by signal 9, perhaps because the system ran out of memory";
  }
  const char* meaning = ::sigdescr_np(status.si_status);
  return "was killed by signal " + number + " (" + (meaning ? meaning : "unnamed") + ")";
}

}  // namespace spool::os
