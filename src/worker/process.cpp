#include "worker/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <tuple>

#include "os/fd.hpp"
#include "protocol/messages.hpp"

namespace spool::worker {
namespace {

pid_t first_parent = 0;

void exit_if_orphaned(int /*signal*/) {
  if (::getppid() != first_parent) ::_exit(EXIT_FAILURE);
}

// The kernel signals when the thread that spawned us ends, and again for each thread that then
// inherits us. Only a new parent id means that the process has gone. If it went before we could
// look, the channel is closed, and our first reply fails.
void follow_parent() {
  first_parent = ::getppid();
  struct sigaction action {};
  action.sa_handler = exit_if_orphaned;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGUSR1, &action, nullptr);
  ::prctl(PR_SET_PDEATHSIG, SIGUSR1);
  exit_if_orphaned(0);
}

}  // namespace

void settle_process() {
  ::closefrom(protocol::worker_channel_fd + 1);

  // The terminal's signals reach us too, but what they mean is for the parent to say.
  for (const int ignored : {SIGINT, SIGHUP, SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_IGN);
  follow_parent();
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);

  // A core file would hold the document and its password.
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  // When the machine runs out of memory, losing a worker costs the least.
  if (const os::Fd score{::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC)}) {
    std::ignore = ::write(score.get(), "1000", 4);
  }
}

}  // namespace spool::worker
