// Work, and what it has in common with Wait and Timer.

#include "core/support.hpp"

namespace spool::test {
namespace {

TEST(Work, RunsOnceForEachSubmissionUnlessCancelled) {
  Count runs{0};
  Executor pool({.workers = 1});
  const Work work(pool, counting(runs));
  for (int i = 0; i < 5; ++i) EXPECT_TRUE(work.submit());
  work.wait_callbacks(Pending::run);
  EXPECT_EQ(runs, 5);
  Hold hold(pool);
  for (int i = 0; i < 10; ++i) work.submit();
  EXPECT_EQ(pool.stats().queued, 10);
  work.wait_callbacks(Pending::cancel);
  EXPECT_EQ(pool.stats().queued, 0);
  work.submit();
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(runs, 6);
}

TEST(Work, ObjectsInOneLaneTakeTurns) {
  Log log;
  Executor pool({.workers = 1});
  const Work a(pool, log.note("a"));
  const Work b(pool, log.note("b"));
  const Work urgent({.executor = pool, .priority = Priority::high}, log.note("!"));
  Hold hold(pool);
  for (int i = 0; i < 10; ++i) a.submit();
  for (int i = 0; i < 10; ++i) b.submit();
  for (int i = 0; i < 2; ++i) urgent.submit();
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "! ! a b a b a b a b a b a b a b a b a b a b");
}

TEST(Work, RunsMayOverlap) {
  Gate gate;
  Executor pool({.workers = 3});
  const Work work(pool, [&] { gate.pass(); });
  for (int i = 0; i < 3; ++i) work.submit();
  gate.await_arrivals(3);
  EXPECT_EQ(pool.stats().running, 3);
  gate.open();
}

TEST(Callbacks, AreNeitherRefusedByAFullQueueNorCountAgainstIt) {
  Count calls{0};
  Executor pool({.workers = 1, .queue_capacity = 1});
  const Work work(pool, counting(calls));
  const Wait wait(pool, counting(calls));
  const Timer timer(pool, counting(calls));
  Hold hold(pool);
  work.submit();
  EXPECT_TRUE(pool.try_submit(counting(calls)));
  work.submit();
  wait.arm(Semaphore(1));
  timer.arm(1ms);
  await([&] { return pool.stats().queued == 5; });
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(calls, 5);
  EXPECT_EQ(pool.stats().rejected, 0);
}

/// A Work, a Timer and a Wait, of which each test uses one.
class EachKind : public testing::TestWithParam<std::string> {
 protected:
  void make(const std::function<void()>& callback) {
    const Environment environment{.executor = pool, .group = &group};
    work.emplace(environment, callback);
    timer.emplace(environment, callback);
    wait.emplace(environment, [callback](WaitResult) { callback(); });
  }
  detail::CallbackHandle& handle() {
    if (GetParam() == "work") return *work;
    if (GetParam() == "timer") return *timer;
    return *wait;
  }
  bool trigger() {
    if (GetParam() == "work") return work->submit();
    if (GetParam() == "timer") return timer->arm(1us);
    return wait->arm(Semaphore(1));
  }
  void destroy() {
    work.reset();
    timer.reset();
    wait.reset();
  }
  /// Leaves a callback running, behind the gate.
  void start_gated() {
    make([this, c = on_destruction(log.note("freed"))] {
      gate.pass();
      log.add("returned");
    });
    trigger();
    gate.await_arrivals();
  }

  Log log;
  Gate gate;
  Executor pool{{.workers = 2}};
  CleanupGroup group;
  std::optional<Work> work;
  std::optional<Timer> timer;
  std::optional<Wait> wait;
};

INSTANTIATE_TEST_SUITE_P(Callbacks, EachKind, testing::Values("work", "timer", "wait"),
                         [](const auto& kind) { return kind.param; });

TEST_P(EachKind, WaitCallbacksWaitsForARunningOneEvenWithCancel) {
  start_gated();
  const Thread opener = once_blocked([&] { gate.open(); });
  handle().wait_callbacks(Pending::cancel);
  EXPECT_EQ(log.text(), "returned");
}

TEST_P(EachKind, TheDestructorWaitsForARunningOneAndItsCaptures) {
  start_gated();
  const Thread opener = once_blocked([&] { gate.open(); });
  destroy();
  EXPECT_EQ(log.text(), "returned freed");
}

TEST_P(EachKind, CloseDoesNotWaitButTheDestructorStillDoes) {
  start_gated();
  trigger();
  handle().close();
  EXPECT_FALSE(trigger());
  EXPECT_EQ(log.text(), "");
  const Thread opener = once_blocked([&] { gate.open(); });
  destroy();
  EXPECT_TRUE(log.text().starts_with("returned"));
}

TEST_P(EachKind, TheDestructorDropsOneThatIsQueuedBehindBusyWorkers) {
  make(log.note("called"));
  Hold hold(pool);
  trigger();
  await([&] { return pool.stats().queued == 1; });
  destroy();
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "");
}

TEST_P(EachKind, TheCallbackMayWaitForCloseAndDestroyItsOwnObject) {
  make([this, c = on_destruction(log.note("freed"))] {
    handle().wait_callbacks();
    handle().close();
    destroy();
    log.add("returned");
  });
  trigger();
  EXPECT_EQ(log.await_words(2), "returned freed");
}

TEST_P(EachKind, TheCallbackMayDestroyItsObjectWhileAnotherThreadClosesTheGroup) {
  for (int round = 0; round < 300; ++round) {
    Count started{0};
    Count freed{0};
    make([&, c = on_destruction(counting(freed))] {
      ++started;
      if (round % 3 == 0) std::this_thread::yield();
      destroy();
    });
    trigger();
    while (started == 0) std::this_thread::yield();
    group.close_members(round % 2 == 0 ? Pending::run : Pending::cancel);
    pool.wait_idle();
    ASSERT_EQ(freed, 1);
  }
}

TEST(Callbacks, AssigningToAHandleMayFreeItsOwnerWhichTheCallbackHeld) {
  struct Connection {
    Timer timeout;
  };
  Executor pool({.workers = 1});
  auto connection = std::shared_ptr<Connection>(std::make_unique<Connection>());
  connection->timeout = Timer(pool, [connection] {});
  const std::weak_ptr<Connection> watch = connection;
  Timer& timeout = connection->timeout;
  connection.reset();
  timeout = {};
  EXPECT_TRUE(watch.expired());
}

TEST(Callbacks, WaitCallbacksFromInsideDoesNotWaitForOnesQueuedBehindItself) {
  Count calls{0};
  Executor pool({.workers = 2});
  Wait wait;
  wait = Wait(pool, [&](WaitResult) {
    if (++calls == 1) wait.arm(Semaphore(1));
    wait.wait_callbacks();
  });
  wait.arm(Semaphore(1));
  pool.wait_idle();
  EXPECT_EQ(calls, 2);
}

TEST(Callbacks, TwoRunsOfOneWorkMayBothWaitForItsCallbacks) {
  Gate gate;
  Count returned{0};
  Executor pool({.workers = 2});
  Work work;
  work = Work(pool, [&] {
    gate.pass();
    message_of<DeadlockError>([&] { work.wait_callbacks(); });
    ++returned;
  });
  work.submit();
  work.submit();
  gate.await_arrivals(2);
  gate.open();
  pool.wait_idle();
  EXPECT_EQ(returned, 2);
}

}  // namespace
}  // namespace spool::test
