// How an executor behaves as part of a Linux process. Windows has no signals and no fork, and no
// way to make it refuse threads or handles. tests/windows has its affinity mask and its
// inheritance.

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "core/linux/support.hpp"

namespace spool::test {
namespace {

/// Starts every kind of thread, and opens every kind of descriptor.
struct EveryService {
  EveryService() {
    pool.post([this] { released.wait(); });
    pool.submit(nothing).wait();  // On a spare.
    process.arm(process_exit(getpid()), 1h);
    descriptor.arm(readable(Dispatcher::current().fd()), WallClock::now() + 1h);
    CancelSource(1ms).token().wait();
  }
  ~EveryService() { released.set(); }

  Event released;
  Executor pool{{.workers = 1, .name = "thumbs"}};
  Wait process{pool, [](WaitResult) {}};
  Wait descriptor{pool, [](WaitResult) {}};
};

/// While it lives no thread can start, because its stack would not fit the address space.
class NoMoreThreads {
 public:
  NoMoreThreads() {
    pthread_getattr_default_np(&saved_);
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, std::size_t{1} << 60);
    pthread_setattr_default_np(&huge);
    pthread_attr_destroy(&huge);
  }
  ~NoMoreThreads() {
    pthread_setattr_default_np(&saved_);
    pthread_attr_destroy(&saved_);
  }

 private:
  pthread_attr_t saved_{};
};

TEST(Threads, TheDefaultCountFollowsTheAffinityMask) {
  EXPECT_EQ(Executor().workers(), usable_cpus());
  Thread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(Executor().workers(), 1);
  }).join();
}

TEST(Threads, AreNamedAndBlockAsynchronousSignalsOnly) {
  in_fresh_process([] {
    Thread(nothing).join();  // Lets a sanitizer start its own thread first.
    const std::vector<int> before = thread_ids();
    const EveryService services;
    await_stillness(1ms);
    EXPECT_GE(threads_named("thumbs"), 2);
    for (const int id : thread_ids()) {
      if (std::count(before.begin(), before.end(), id) != 0) continue;
      const std::string name = thread_status(id, "Name");
      EXPECT_TRUE(name.starts_with("thumbs") || name.starts_with("spool")) << name;
      const auto mask = std::stoull(thread_status(id, "SigBlk"), nullptr, 16);
      const auto blocks = [mask](int signal) { return ((mask >> (signal - 1)) & 1) != 0; };
      EXPECT_TRUE(blocks(SIGINT) && blocks(SIGTERM) && blocks(SIGCHLD) && blocks(SIGUSR1)) << name;
      EXPECT_FALSE(blocks(SIGSEGV) || blocks(SIGBUS) || blocks(SIGFPE)) << name;
    }
  });
}

TEST(Process, KeepsItsSignalDispositionsAndMaskAndInheritsNoDescriptorOfOurs) {
  in_fresh_process([] {
    const auto signals = [] {
      Thread(nothing).join();  // The C library installs a handler with the first thread.
      const int id = thread_id();
      return thread_status(id, "SigIgn") + thread_status(id, "SigCgt") +
             thread_status(id, "SigBlk");
    };
    const auto inheritable = [] {
      int count = 0;
      for (int fd = 0; fd < 256; ++fd) count += fcntl(fd, F_GETFD) == 0 ? 1 : 0;
      return count;
    };
    const std::string signals_before = signals();
    const int inheritable_before = inheritable();
    const EveryService services;
    EXPECT_EQ(signals(), signals_before);
    EXPECT_EQ(inheritable(), inheritable_before);
  });
}

TEST(Process, ASignalHandlerDoesNotEndAWaitEarly) {
  in_fresh_process([] {
    struct sigaction action {};
    action.sa_handler = [](int) {};
    sigaction(SIGUSR1, &action, nullptr);
    const Thread sender = once_blocked([main = pthread_self()] { pthread_kill(main, SIGUSR1); });
    const auto start = Clock::now();
    EXPECT_FALSE(Event().wait(50ms));
    EXPECT_GE(Clock::now() - start, 50ms);
  });
}

TEST(Fork, InheritedObjectsThrowInTheChildAndTheParentIsUnharmed) {
  struct Objects {
    Count calls{0};
    Pipe pipe;
    Event event;
    Semaphore semaphore;
    CancelSource source{1h};
    CancelRegistration registration = source.token().on_cancel(nothing);
    Dispatcher dispatcher = Dispatcher::current();
    Executor pool{{.workers = 2}};
    CleanupGroup group;
    Task<int> task = pool.submit([] { return 1; }, counting(calls), {.group = &group});
    Wait wait{pool, counting(calls)};
    Timer timer{pool, nothing};
    Work work{pool, nothing};
  };
  std::optional<Objects> objects(std::in_place);
  Objects& o = *objects;
  o.wait.arm(readable(o.pipe.reader.get()));
  o.timer.arm(1h);
  await_stillness(5ms);  // A sanitizer's allocator does not survive a fork while it is in use.
  const pid_t child = fork();
  if (child == 0) {
    const std::function<void()> uses[] = {[&] { o.pool.submit(nothing); },
                                          [&] { o.pool.post(nothing); },
                                          [&] { o.pool.try_submit(nothing); },
                                          [&] { o.pool.wait_idle(); },
                                          [&] { o.pool.stats(); },
                                          [&] { o.pool.shutdown(); },
                                          [&] { o.task.get(); },
                                          [&] { o.task.cancel(); },
                                          [&] { o.event.set(); },
                                          [&] { o.semaphore.wait(); },
                                          [&] { o.source.cancel(); },
                                          [&] { o.source.token().wait(); },
                                          [&] { o.dispatcher.pump(); },
                                          [&] { o.dispatcher.post(nothing); },
                                          [&] { o.group.close_members(); },
                                          [&] { o.wait.disarm(); },
                                          [&] { o.timer.arm(0s); },
                                          [&] { o.work.submit(); }};
    for (const auto& use : uses) {
      EXPECT_TRUE(mentions(message_of<std::logic_error>(use), {"fork"})) << &use - uses;
    }
    objects.reset();
    std::fflush(stdout);
    _exit(HasFailure() ? 1 : 0);
  }
  EXPECT_EQ(exit_status_of(child), 0);
  o.pipe.write_byte();
  await(o.calls, 1);
  o.pool.wait_idle();
  EXPECT_EQ(o.calls, 2);
}

TEST(Fork, TheChildExitsCleanlyPastAStaticExecutor) {
  in_fresh_process([] {
    static bool is_child = false;
    // Leaves before the leak check, which would report what the child rightly never frees.
    static const auto last = on_destruction([] {
      if (is_child) _exit(0);
    });
    static Executor pool({.workers = 2});
    pool.submit(nothing, ignore_reply).wait();
    await_stillness(5ms);
    const pid_t child = fork();
    is_child = child == 0;
    if (is_child) std::exit(1);
    EXPECT_EQ(exit_status_of(child), 0);
  });
}

TEST(Fork, TheChildMayMakeObjectsOfItsOwn) {
#ifdef SPOOL_TEST_SANITIZED
  GTEST_SKIP() << "The sanitizers do not support new threads in the child of a threaded process";
#endif
  const EveryService services;
  Executor::shared();
  const pid_t child = fork();
  if (child == 0) {
    { const EveryService own; }
    Executor::shared().submit(nothing, ignore_reply).get();
    _exit(Dispatcher::current().pump() == 1 ? 0 : 1);
  }
  EXPECT_EQ(exit_status_of(child), 0);
}

TEST(Exhaustion, WithoutThreadsAnExecutorIsRefusedAndAnOldOneLosesNoTask) {
  Count runs{0};
  const Event event;
  Executor pool({.workers = 1});
  const NoMoreThreads limit;
  EXPECT_TRUE(mentions(message_of<std::system_error>([] { Executor(); }), {"thread"}));
  pool.post([&] { event.wait(); });
  for (int i = 0; i < 10; ++i) pool.post(counting(runs));
  await([&] { return pool.stats().blocked == 1; });
  event.set();
  pool.wait_idle();
  EXPECT_EQ(runs, 10);
}

TEST(Exhaustion, WithoutThreadsADeadlineIsRefusedAndWorksLater) {
  in_fresh_process([] {
    Count calls{0};
    Executor pool({.workers = 1, .queue_capacity = 1});
    const Timer timer(pool, counting(calls));
    {
      const NoMoreThreads limit;
      EXPECT_THROW(timer.arm(1h), std::system_error);
      EXPECT_THROW(CancelSource{1h}, std::system_error);
      EXPECT_THROW(pool.submit(counting(calls), counting(calls), {.timeout = 1h}),
                   std::system_error);
    }
    EXPECT_TRUE(pool.wait_idle(0s));
    EXPECT_EQ(calls, 0);
    EXPECT_TRUE(CancelSource(1ms).token().wait());
    timer.arm(1ms);
    await(calls, 1);
  });
}

TEST(Exhaustion, WithoutDescriptorsTasksStillRunAndArmingIsRefusedUntilThereAreSome) {
  in_fresh_process([] {
    Count calls{0};
    const Pipe pipe;
    Executor pool({.workers = 1});
    const Wait wait(pool, counting(calls));
    const auto expect_refusal = [&](const std::function<void()>& use) {
      EXPECT_TRUE(mentions(message_of<std::system_error>(use), {"spool", std::strerror(EMFILE)}));
      EXPECT_FALSE(wait.disarm());
    };
    const auto arm = [&] { wait.arm(readable(pipe.reader.get()), 1h); };
    while_refusing({SYS_epoll_create1, SYS_timerfd_create, SYS_eventfd2, SYS_pidfd_open}, EMFILE,
                   [&] {
                     expect_refusal([] { Dispatcher::current().fd(); });
                     expect_refusal([&] { wait.arm(process_exit(getpid())); });
                     expect_refusal(arm);
                     Executor other({.workers = 1});
                     EXPECT_TRUE(other.submit(nothing, ignore_reply).wait(1h));
                   });
    while_refusing({SYS_timerfd_create}, EMFILE, [&] { expect_refusal(arm); });
    arm();
    pipe.write_byte();
    await(calls, 1);
  });
}

}  // namespace
}  // namespace spool::test
