// Waits on descriptors and processes. Windows has handles instead, in tests/windows.

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>

#include "core/linux/support.hpp"

namespace spool::test {
namespace {

/// A child process that ends when told to.
class Cat {
 public:
  Cat() {
    fcntl(input_.reader.get(), F_SETFL, 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_.reader.get(), STDIN_FILENO);
    char name[] = "cat";
    char* const arguments[] = {name, nullptr};
    EXPECT_EQ(posix_spawnp(&pid_, name, &actions, nullptr, arguments, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
  }
  ~Cat() {
    end();
    EXPECT_EQ(waitpid(pid_, nullptr, 0), pid_) << "somebody else reaped the child";
  }
  pid_t pid() const { return pid_; }
  void end() { input_.writer.reset(); }

 private:
  Pipe input_;
  pid_t pid_ = 0;
};

class SystemWaits : public testing::Test {
 protected:
  std::string results() {
    settle(pool);
    return log.text();
  }

  Log log;
  Pipe pipe;
  Executor pool{{.workers = 1}};
  Wait wait{pool, log.results()};
  Wait second{pool, log.note("second")};
};

TEST_F(SystemWaits, ReadableCallsBackOnceAndLeavesTheData) {
  wait.arm(readable(pipe.reader.get()));
  EXPECT_EQ(results(), "");
  pipe.write_byte();
  log.await_words(1);
  await_stillness();
  EXPECT_EQ(log.text(), "signalled");
  wait.arm(readable(pipe.reader.get()));
  EXPECT_EQ(log.await_words(2), "signalled signalled");
}

TEST_F(SystemWaits, WritableWaitsForRoom) {
  char block[4096] = {};
  while (write(pipe.writer.get(), block, sizeof block) > 0) continue;
  wait.arm(writable(pipe.writer.get()), 2ms);
  log.await_words(1);
  wait.arm(writable(pipe.writer.get()));
  while (read(pipe.reader.get(), block, sizeof block) > 0) continue;
  EXPECT_EQ(log.await_words(2), "timed_out signalled");
}

TEST_F(SystemWaits, AHangUpCountsAsReady) {
  wait.arm(readable(pipe.reader.get()));
  pipe.writer.reset();
  EXPECT_EQ(log.await_words(1), "signalled");
}

TEST_F(SystemWaits, ReadinessThatIsAlreadyThereWinsOverAZeroTimeout) {
  wait.arm(readable(pipe.reader.get()), 0s);
  EXPECT_EQ(log.await_words(1), "timed_out");
  pipe.write_byte();
  Count signalled{0};
  const Wait counter(pool,
                     [&](WaitResult result) { signalled += result == WaitResult::signalled; });
  for (int round = 0; round < 200; ++round) {
    counter.arm(readable(pipe.reader.get()), 0s);
    counter.wait_callbacks();
  }
  EXPECT_EQ(signalled, 200);
}

TEST_F(SystemWaits, ARegularFileIsReadyAtOnce) {
  const os::Fd file(open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
  wait.arm(readable(file.get()));
  log.await_words(1);
  wait.arm(writable(file.get()), 0s);
  EXPECT_EQ(log.await_words(2), "signalled signalled");
}

TEST_F(SystemWaits, SeveralWatchOneDescriptorEachInItsOwnDirection) {
  int ends[2];
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
  pipe.reader.reset(ends[0]);
  pipe.writer.reset(ends[1]);
  const Wait third(pool, log.results());
  const Wait disarmed(pool, log.note("disarmed"));
  wait.arm(readable(ends[0]));
  disarmed.arm(readable(ends[0]));
  third.arm(readable(ends[0]));
  second.arm(writable(ends[0]));
  EXPECT_TRUE(disarmed.disarm());
  log.await_words(1);
  EXPECT_EQ(results(), "second");
  pipe.write_byte();
  EXPECT_EQ(log.await_words(3), "second signalled signalled");
}

TEST_F(SystemWaits, ClosingWhileArmedIsSafeAndTheWaitDoesNotFollowTheNumber) {
  const int number = pipe.reader.get();
  wait.arm(readable(number));
  const Pipe other;
  ASSERT_EQ(dup2(other.reader.get(), number), number);
  second.arm(readable(number));
  other.write_byte();
  log.await_words(1);
  EXPECT_EQ(results(), "second");
  EXPECT_TRUE(wait.disarm());
}

TEST_F(SystemWaits, TheTimeoutStillComesAfterTheDescriptorIsClosed) {
  wait.arm(readable(pipe.reader.get()), 10ms);
  pipe.reader.reset();
  EXPECT_EQ(log.await_words(1), "timed_out");
}

TEST_F(SystemWaits, DisarmingAfterTheNumberWasReusedLeavesTheNewWatcherAlone) {
  const int number = pipe.reader.get();
  wait.arm(readable(number));
  const Pipe other;
  dup2(other.reader.get(), number);
  second.arm(readable(number));
  wait.disarm();
  other.write_byte();
  EXPECT_EQ(log.await_words(1), "second");
}

TEST_F(SystemWaits, AClosedDuplicateLeavesNoStaleCallbackAndNoSpinning) {
  for (const bool disarm_first : {true, false}) {
    const Pipe watched;
    const Pipe silent;
    os::Fd duplicate = os::duplicate(watched.reader.get());
    const int number = duplicate.get();
    wait.arm(readable(number));
    if (disarm_first) wait.disarm();
    duplicate.reset();
    wait.disarm();
    duplicate.reset(dup2(silent.reader.get(), number));
    wait.arm(readable(number));
    watched.write_byte();
    await_stillness();
    EXPECT_EQ(results(), "");
    EXPECT_TRUE(wait.disarm());
  }
}

TEST_F(SystemWaits, ABadDescriptorOrProcessThrowsAndLeavesItDisarmed) {
  wait.arm(readable(pipe.reader.get()));
  const int closed = os::duplicate(pipe.reader.get()).get();
  for (const auto& source : {readable(closed), writable(-1), readable(INT_MAX),
                             process_exit(INT_MAX), process_exit(-1), process_exit(0)}) {
    wait.arm(Event());
    EXPECT_TRUE(mentions(message_of<std::system_error>([&] { wait.arm(source, 0s); }),
                         {std::to_string(source.id)}));
    EXPECT_FALSE(wait.disarm());
  }
  EXPECT_EQ(results(), "");
}

TEST_F(SystemWaits, ProcessExitCallsBackAndNeverReaps) {
  Cat cat;
  wait.arm(process_exit(cat.pid()), 1ms);
  log.await_words(1);
  wait.arm(process_exit(cat.pid()));
  cat.end();
  log.await_words(2);
  wait.arm(process_exit(cat.pid()), 0s);
  EXPECT_EQ(log.await_words(3), "timed_out signalled signalled");
}

TEST_F(SystemWaits, ProcessWatchesLeakNoDescriptor) {
  const auto first_free = [&] { return os::duplicate(pipe.reader.get()).get(); };
  wait.arm(readable(pipe.reader.get()));
  const int before = first_free();
  for (int round = 0; round < 10; ++round) wait.arm(process_exit(getpid()));
  wait.disarm();
  EXPECT_EQ(first_free(), before);
}

TEST_F(SystemWaits, AProcessExitCallbackMayJoinTheThreadThatClosesIt) {
  Cat cat;
  Gate called;
  Thread closer([&] {
    called.pass();
    wait.close();
    log.add("closed");
  });
  called.await_arrivals();
  wait = Wait(pool, [&](WaitResult) {
    called.open();
    closer.join();
    log.add("joined");
  });
  wait.arm(process_exit(cat.pid()));
  cat.end();
  EXPECT_EQ(log.await_words(2), "closed joined");
}

TEST_F(SystemWaits, ARefusedPidfdOpenIsAClearError) {
  wait.arm(readable(pipe.reader.get()));  // Starts the reactor, which must not inherit the filter.
  while_refusing({SYS_pidfd_open}, ENOSYS, [&] {
    EXPECT_TRUE(mentions(message_of<std::system_error>([&] { wait.arm(process_exit(getpid())); }),
                         {"pidfd_open"}));
    EXPECT_FALSE(wait.disarm());
  });
}

TEST_F(SystemWaits, UserCodeNeverRunsOnTheReactor) {
  Log threads;
  const auto note_thread = [&] { threads.add(thread_status(thread_id(), "Name")); };
  Executor named({.workers = 1, .name = "user"});
  auto owned = std::make_unique<Wait>();
  *owned = Wait(named, [&, c = on_destruction(note_thread)](WaitResult) {
    note_thread();
    owned.reset();
  });
  owned->arm(readable(pipe.reader.get()));
  pipe.write_byte();
  const std::string worker = named.submit([] { return thread_status(thread_id(), "Name"); }).get();
  EXPECT_EQ(threads.await_words(2), worker + ' ' + worker);
}

}  // namespace
}  // namespace spool::test
