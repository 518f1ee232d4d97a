#include "cli/interrupts.hpp"

#include <sys/signalfd.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <system_error>

namespace spool::cli {
namespace {

int take_over_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  const int fd = ::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
  if (fd < 0) throw std::system_error(errno, std::generic_category(), "cannot watch for signals");
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return fd;
}

}  // namespace

Interrupts::Interrupts(Executor& executor)
    : fd_(take_over_signals()),
      last_resort_(executor, [this] { std::_Exit(exit_status_); }),
      wait_(executor, [this](WaitResult) { on_signal(); }) {
  wait_.arm(readable(fd_));
}

Interrupts::~Interrupts() {
  wait_ = {};
  ::close(fd_);
}

void Interrupts::on_signal() {
  signalfd_siginfo signal{};
  if (::read(fd_, &signal, sizeof signal) != sizeof signal) {
    wait_.arm(readable(fd_));
    return;
  }
  exit_status_ = 128 + static_cast<int>(signal.ssi_signo);
  last_resort_.arm(std::chrono::milliseconds(600));
  source_.cancel(CancelReason::user, "interrupted");
}

}  // namespace spool::cli
