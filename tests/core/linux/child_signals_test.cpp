// The signal mask of a child process that a task starts. Windows has no signal masks.

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "core/linux/support.hpp"

namespace spool::test {
namespace {

bool is_blocked(int signal) {
  sigset_t mask;
  pthread_sigmask(SIG_SETMASK, nullptr, &mask);
  return sigismember(&mask, signal) == 1;
}

bool dies_of_sigterm(pid_t child) {
  kill(child, SIGTERM);
  const int status = exit_status_of(child);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM;
}

TEST(ChildSignals, AForkedChildHasTheProgramsMaskAndNotOurs) {
  Thread([] {
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &own, nullptr);
    const auto fork_and_look = [] {
      const pid_t child = fork();
      if (child == 0) _exit(is_blocked(SIGUSR2) && !is_blocked(SIGTERM) ? 0 : 1);
      EXPECT_EQ(exit_status_of(child), 0);
      EXPECT_TRUE(is_blocked(SIGTERM));
    };
    Executor pool({.workers = 1});
    pool.post([&] {
      fork_and_look();
      EXPECT_TRUE(pool.submit(fork_and_look).wait(1h));  // On a spare, which a worker starts.
    });
    pool.wait_idle();
  }).join();
}

TEST(ChildSignals, WithoutBlockSignalsASpawnedChildCanBeEnded) {
  const auto spawn_and_end = [] {
    Executor pool({.workers = 1, .block_signals = false});
    pool.submit([] {
          pid_t child = 0;
          std::string program = "sleep";
          std::string seconds = "60";
          char* const arguments[] = {program.data(), seconds.data(), nullptr};
          ASSERT_EQ(posix_spawnp(&child, "sleep", nullptr, nullptr, arguments, environ), 0);
          EXPECT_TRUE(dies_of_sigterm(child));
        })
        .get();
  };
  spawn_and_end();
  Executor({.workers = 1}).submit(spawn_and_end).get();
}

}  // namespace
}  // namespace spool::test
