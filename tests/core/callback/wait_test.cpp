#include "core/support.hpp"

namespace spool::test {
namespace {

/// A wait on a semaphore at zero.
class Waits : public testing::Test {
 protected:
  std::string results() {
    pool.wait_idle();
    return log.text();
  }

  Log log;
  Semaphore semaphore;
  Executor pool{{.workers = 2}};
  Wait wait{pool, log.results()};
};

TEST_F(Waits, AReleaseBeforeAnyKindOfTimeoutSignalsOnceAndConsumesTheCount) {
  for (const Timeout timeout :
       {Timeout(), Timeout(1h), Timeout(Clock::now() + 1h), Timeout(WallClock::now() + 1h)}) {
    EXPECT_TRUE(wait.arm(semaphore, timeout));
    semaphore.release(2);
    EXPECT_EQ(drain(semaphore), 1);
    EXPECT_FALSE(wait.disarm());
  }
  EXPECT_EQ(results(), "signalled signalled signalled signalled");
}

TEST_F(Waits, WithNoReleaseEveryKindOfTimeoutComesOnceAndNotEarly) {
  const auto start = Clock::now();
  wait.arm(semaphore, 10ms);
  log.await_words(1);
  EXPECT_GE(Clock::now() - start, 10ms);
  const auto steady = Clock::now() + 10ms;
  wait.arm(semaphore, steady);
  log.await_words(2);
  EXPECT_GE(Clock::now(), steady);
  const auto wall = WallClock::now() + 10ms;
  wait.arm(semaphore, wall);
  log.await_words(3);
  EXPECT_GE(WallClock::now(), wall);
  wait.arm(semaphore, 0s);
  log.await_words(4);
  semaphore.release();
  EXPECT_EQ(results(), "timed_out timed_out timed_out timed_out");
  EXPECT_EQ(drain(semaphore), 1);
}

TEST_F(Waits, ASignalThatIsAlreadyThereWinsOverAZeroTimeout) {
  const CancelSource source;
  source.cancel();
  const auto task = pool.submit(nothing);
  task.wait();
  wait.arm(Semaphore(1), 0s);
  wait.arm(Event(Event::Reset::automatic, true), Clock::now() - 1h);
  wait.arm(source.token(), 0s);
  wait.arm(task, -1s);
  EXPECT_EQ(results(), "signalled signalled signalled signalled");
}

TEST_F(Waits, WatchTokensAndTasks) {
  const CancelSource source;
  wait.arm(source.token());
  EXPECT_EQ(results(), "");
  source.cancel();
  EXPECT_EQ(results(), "signalled");
  Hold hold(pool);
  wait.arm(pool.submit([] { throw std::runtime_error("any ending will do"); }));
  hold.release();
  log.await_words(2);
  wait.arm(CancelSource(1ms).token());
  log.await_words(3);
  wait.arm(CancelToken(), 1ms);
  EXPECT_EQ(log.await_words(4), "signalled signalled signalled timed_out");
  EXPECT_THROW(wait.arm(Task<int>()), std::logic_error);
}

TEST_F(Waits, OnATaskCallBackOnlyOnceItHasEnded) {
  for (int round = 0; round < 1000; ++round) {
    Gate called;
    const auto task = pool.submit(nothing);
    const Wait watcher(pool, [&](WaitResult) {
      EXPECT_TRUE(task.wait(0s));
      called.open();
    });
    watcher.arm(task);
    called.pass();
  }
}

TEST_F(Waits, WaitCallbacksNeitherWaitsForASignalNorDisarms) {
  wait.arm(semaphore);
  wait.wait_callbacks(Pending::run);
  wait.wait_callbacks(Pending::cancel);
  EXPECT_EQ(pool.stats().running, 0);
  semaphore.release();
  EXPECT_EQ(results(), "signalled");
}

TEST_F(Waits, DisarmedOrRearmedElsewhereLeaveTheCount) {
  EXPECT_FALSE(wait.disarm());
  wait.arm(semaphore);
  EXPECT_TRUE(wait.disarm());
  EXPECT_FALSE(wait.disarm());
  semaphore.release();
  EXPECT_EQ(drain(semaphore), 1);
  wait.arm(semaphore);
  wait.arm(Event());
  semaphore.release();
  EXPECT_EQ(drain(semaphore), 1);
  EXPECT_EQ(results(), "");
}

TEST_F(Waits, AnOldTimeoutNeverEndsANewArming) {
  for (int round = 0; round < 1000; ++round) {
    wait.arm(semaphore, std::chrono::microseconds(round % 50));
    wait.arm(semaphore, 1h);
    std::this_thread::yield();
    ASSERT_TRUE(wait.disarm());
  }
}

TEST_F(Waits, TwoOnOneSemaphoreTakeACountEach) {
  const Wait second(pool, log.results());
  wait.arm(semaphore);
  second.arm(semaphore);
  semaphore.release(1);
  EXPECT_EQ(results(), "signalled");
  wait.arm(semaphore);
  second.arm(semaphore);
  semaphore.release(2);
  EXPECT_EQ(results(), "signalled signalled signalled");
  EXPECT_EQ(drain(semaphore), 0);
}

TEST_F(Waits, HundredsAreEachSignalledThenTimeOutThenCloseWhileArmed) {
  constexpr std::size_t count = 512;
  std::vector<Semaphore> semaphores(count);
  std::atomic<std::size_t> last{count};
  Count timeouts{0};
  std::vector<Wait> waits(count);
  for (std::size_t i = 0; i < count; ++i) {
    waits[i] = Wait(pool, [&, i](WaitResult result) {
      if (result == WaitResult::signalled) last = i;
      if (result == WaitResult::timed_out) ++timeouts;
    });
  }
  const auto arm_all = [&](Timeout timeout) {
    for (std::size_t i = 0; i < count; ++i) waits[i].arm(semaphores[i], timeout);
  };
  for (const bool backwards : {false, true}) {
    arm_all(1h);
    for (std::size_t step = 0; step < count; ++step) {
      const std::size_t i = backwards ? count - 1 - step : step;
      semaphores[i].release();
      pool.wait_idle();
      ASSERT_EQ(last.exchange(count), i);
    }
  }
  arm_all(5ms);
  await(timeouts, count);
  arm_all(1h);
  waits.clear();
  EXPECT_EQ(timeouts, count);
}

TEST_F(Waits, DisarmLeavesAQueuedCallback) {
  Hold hold(pool);
  wait.arm(Semaphore(1));
  EXPECT_FALSE(wait.disarm());
  const Thread releaser = once_blocked([&] { hold.release(); });
  wait.wait_callbacks();
  EXPECT_EQ(log.text(), "signalled");
}

TEST_F(Waits, ADroppedCallbackGivesItsSignalBack) {
  const Event event(Event::Reset::automatic, true);
  CleanupGroup group;
  const Wait member({.executor = pool, .group = &group}, log.results());
  Hold hold(pool);
  semaphore.release(2);
  wait.arm(semaphore);
  wait.arm(event);
  wait.arm(semaphore);
  EXPECT_FALSE(event.is_set() || semaphore.try_acquire());
  wait.wait_callbacks(Pending::cancel);
  EXPECT_TRUE(event.is_set());
  wait.arm(semaphore);
  wait.close();
  Wait(pool, log.results()).arm(semaphore);
  member.arm(semaphore);
  group.cancel();
  member.arm(semaphore);
  group.close_members(Pending::cancel);
  EXPECT_EQ(drain(semaphore), 2);
  hold.release();
  EXPECT_EQ(results(), "");
}

TEST_F(Waits, ASignalGivenBackGoesToTheNextWaiter) {
  Hold hold(pool);
  const Wait first(pool, log.note("dropped"));
  first.arm(semaphore);
  wait.arm(semaphore);
  semaphore.release();
  first.close();
  hold.release();
  EXPECT_EQ(results(), "signalled");
}

TEST_F(Waits, ADroppedCallbackDoesNotSetAManualEventAgain) {
  const Event event(Event::Reset::manual, true);
  const Hold hold(pool);
  wait.arm(event);
  event.reset();
  wait.close();
  EXPECT_FALSE(event.is_set());
}

TEST_F(Waits, RearmFromTheCallbackAndNeverOverlap) {
  Count inside{0};
  Count calls{0};
  wait = Wait(pool, [&](WaitResult) {
    EXPECT_EQ(++inside, 1);
    wait.arm(semaphore);
    std::this_thread::yield();
    --inside;
    ++calls;
  });
  semaphore.release(500);
  wait.arm(semaphore);
  pool.wait_idle();
  EXPECT_EQ(calls, 500);
}

TEST_F(Waits, WaitCallbacksReturnsAlthoughTheCallbackKeepsRearming) {
  Count calls{0};
  const Event event(Event::Reset::manual, true);
  const Wait endless(pool, [&, self = &endless](WaitResult) {
    self->arm(event);
    ++calls;
  });
  endless.arm(event);
  endless.wait_callbacks(Pending::run);
  EXPECT_GT(calls, 0);
  endless.wait_callbacks(Pending::cancel);
}

TEST_F(Waits, WaitCallbacksDoesNotMistakeALaterDroppedCallbackForTheRunningOne) {
  Gate gate;
  CleanupGroup group;
  const Wait member({.executor = pool, .group = &group}, [&](WaitResult) {
    gate.pass();
    log.add("returned");
  });
  member.arm(Semaphore(1));
  gate.await_arrivals();
  const Thread waiter([&] {
    member.wait_callbacks();
    log.add("waited");
  });
  waiter.await_blocked();
  member.arm(Semaphore(1));
  group.cancel();
  waiter.await_blocked();
  gate.open();
  EXPECT_EQ(log.await_words(2), "returned waited");
}

TEST_F(Waits, KeepTheirResultsInOrderWhileTheCallbackIsBusy) {
  Gate gate;
  wait = Wait(pool, [&](WaitResult result) {
    gate.pass();
    log.results()(result);
  });
  wait.arm(Semaphore(1));
  gate.await_arrivals();
  wait.arm(semaphore, 0s);
  await_stillness(5ms);
  wait.arm(Semaphore(1));
  gate.open();
  EXPECT_EQ(results(), "signalled timed_out signalled");
}

TEST_F(Waits, TheCallbackMayFreeItsWaitAHundredThousandTimes) {
  Count calls{0};
  const Event event(Event::Reset::manual, true);
  for (int round = 1; round <= 100'000; ++round) {
    auto* owned = new Wait;
    *owned = Wait(pool, [&calls, owned](WaitResult) {
      delete owned;
      ++calls;
    });
    owned->arm(event);
    if (round % 100 == 0) pool.wait_idle();
  }
  EXPECT_EQ(calls, 100'000);
}

TEST_F(Waits, TheDestructorWaitsForARunningCallbackEvenIfThatRearms) {
  Gate gate;
  semaphore.release(2);
  auto owned = std::make_unique<Wait>();
  *owned = Wait(pool, [&, self = owned.get()](WaitResult) {
    self->arm(semaphore);
    gate.pass();
    self->arm(semaphore, 0s);
    log.add("returned");
  });
  owned->arm(Semaphore(1));
  gate.await_arrivals();
  const Thread opener([&] {
    await([&] { return pool.stats().queued == 0 && semaphore.try_acquire(); });
    semaphore.wait();  // The count that the queued callback held: the destructor has begun.
    gate.open();
  });
  owned.reset();
  EXPECT_EQ(log.text(), "returned");
  EXPECT_EQ(results(), "returned");
}

TEST_F(Waits, AreInertWhenEmptyOrClosed) {
  wait.close();
  wait.close();
  const Wait empty;
  for (const Wait* inert : {&std::as_const(wait), &empty}) {
    semaphore.release();
    EXPECT_FALSE(inert->arm(semaphore));
    EXPECT_FALSE(inert->disarm());
    inert->wait_callbacks();
    EXPECT_EQ(drain(semaphore), 1);
  }
}

TEST(WaitObject, IsArmedUntilItIsSatisfiedOrDisarmed) {
  Executor pool({.workers = 1});
  const Event event(Event::Reset::automatic);
  const Wait wait(pool, [](WaitResult) {});
  EXPECT_FALSE(wait.is_armed() || Wait().is_armed());
  wait.arm(event);
  EXPECT_TRUE(wait.is_armed());
  event.set();
  EXPECT_FALSE(wait.is_armed());
  wait.arm(event);
  wait.disarm();
  EXPECT_FALSE(wait.is_armed());
}

TEST(WaitObject, TheExecutorIsNotIdleBetweenATasksEndAndTheCallbackThatWaitsForIt) {
  Count calls{0};
  Executor pool({.workers = 2});
  const Wait wait(pool, counting(calls));
  for (int round = 1; round <= many(2'000); ++round) {
    const Event go;
    wait.arm(pool.submit([go] {
      while (!go.is_set()) std::this_thread::yield();
    }));
    go.set();
    pool.wait_idle();
    ASSERT_EQ(calls, round);
  }
}

}  // namespace
}  // namespace spool::test
