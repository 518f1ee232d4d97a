#include "os/worker_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <system_error>
#include <tuple>
#include <vector>

#include "os/fd.hpp"

namespace spool::os {
namespace {

pid_t first_parent = 0;

void exit_if_orphaned(int /*signal*/) {
  if (::getppid() != first_parent) ::_exit(EXIT_FAILURE);
}

// The kernel sends the signal when the thread that spawned this process ends, even if the rest of
// the parent lives on. So the handler exits only if the parent's id has changed. If the parent died
// before this call, the channel is closed, and the worker exits on its first reply.
void follow_parent() {
  first_parent = ::getppid();
  struct sigaction action {};
  action.sa_handler = exit_if_orphaned;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGUSR1, &action, nullptr);
  ::prctl(PR_SET_PDEATHSIG, SIGUSR1);
  exit_if_orphaned(0);
}

// closefrom() would need glibc 2.34.
void close_descriptors_above(int last_kept) {
  std::vector<int> open;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", error)) {
    open.push_back(std::atoi(entry.path().filename().c_str()));
  }
  for (const int fd : open) {
    if (fd > last_kept) ::close(fd);
  }
}

}  // namespace

bool inherited_channel(int fd) noexcept {
  struct stat status {};
  return ::fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
}

void set_up_worker_process(int channel) {
  close_descriptors_above(channel);

  // The terminal sends its signals to the workers too, but the parent decides when they stop.
  for (const int ignored : {SIGINT, SIGHUP, SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_IGN);
  follow_parent();
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);

  // A core file would hold the document and its password.
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  // When the machine runs out of memory, losing a worker costs the least.
  if (const Fd score{::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC)}) {
    std::ignore = ::write(score.get(), "1000", 4);
  }
}

std::chrono::microseconds cpu_time() noexcept {
  static_assert(CLOCKS_PER_SEC == 1'000'000);
  return std::chrono::microseconds(std::clock());
}

}  // namespace spool::os
