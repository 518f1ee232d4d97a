#include <climits>

#include "core/support.hpp"

namespace spool::test {
namespace {

TEST(Event, AManualOneLetsEveryWaiterThroughUntilReset) {
  const Event event;
  EXPECT_FALSE(event.wait(0s));
  {
    const auto wait = [&] { EXPECT_TRUE(event.wait()); };
    const Thread waiters[] = {Thread(wait), Thread(wait), Thread(wait)};
    for (const Thread& waiter : waiters) waiter.await_blocked();
    event.set();
  }
  EXPECT_TRUE(event.wait(0s));
  EXPECT_TRUE(event.is_set());
  event.reset();
  EXPECT_FALSE(event.is_set());
}

TEST(Event, AnAutomaticOneHoldsOneSignalAtMost) {
  const Event event(Event::Reset::automatic, true);
  event.set();
  EXPECT_TRUE(event.is_set());
  EXPECT_TRUE(event.wait(0s));
  EXPECT_FALSE(event.wait(1ms));
}

TEST(Event, EachSetOfAnAutomaticOneServesTheLongestWaiter) {
  Log log;
  const Event event(Event::Reset::automatic);
  Executor pool({.workers = 1});
  const Wait waits[] = {{pool, log.note("a")}, {pool, log.note("b")}, {pool, log.note("c")}};
  for (const Wait& wait : waits) wait.arm(event);
  event.set();
  event.set();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "a b");
  EXPECT_FALSE(event.is_set());
}

TEST(Event, AResetDoesNotTakeBackWhatASetLetThrough) {
  Log log;
  const Event event;
  Executor pool({.workers = 1});
  const Wait wait(pool, log.results());
  Hold hold(pool);
  wait.arm(event);
  event.set();
  event.reset();
  hold.release();
  EXPECT_EQ(log.await_words(1), "signalled");
}

TEST(Event, AWaiterSeesWhatTheSetterWroteAndMayDestroyItAtOnce) {
  Executor pool({.workers = 1});
  for (int round = 1; round <= 2000; ++round) {
    int written = 0;
    const Event event;
    pool.post([&] {
      written = round;
      event.set();
    });
    event.wait();
    ASSERT_EQ(written, round);
  }
}

TEST(Semaphore, Counts) {
  const Semaphore semaphore(2);
  semaphore.release(3);
  semaphore.release(0);
  EXPECT_TRUE(semaphore.wait(0s));
  EXPECT_EQ(drain(semaphore), 4);
  EXPECT_FALSE(semaphore.wait(1ms));
  semaphore.release();
  EXPECT_EQ(drain(semaphore), 1);
}

TEST(Semaphore, RefusesNegativeCountsAndOverflow) {
  EXPECT_THROW(Semaphore(-1), std::invalid_argument);
  const Semaphore semaphore(1);
  EXPECT_THROW(semaphore.release(-1), std::invalid_argument);
  EXPECT_THROW(semaphore.release(INT_MAX), std::overflow_error);
  EXPECT_EQ(drain(semaphore), 1);
}

TEST(Semaphore, LosesNoCountToWaitersThatTimeOut) {
  const Semaphore semaphore;
  Count taken{0};
  std::atomic<bool> done{false};
  {
    const auto take = [&] {
      while (!done) taken += semaphore.wait(20us) ? 1 : 0;
    };
    const Thread takers[] = {Thread(take), Thread(take), Thread(take)};
    for (int i = 0; i < 2000; ++i) {
      semaphore.release();
      if (i % 4 == 0) std::this_thread::sleep_for(20us);
    }
    done = true;
  }
  EXPECT_EQ(taken + drain(semaphore), 2000);
}

}  // namespace
}  // namespace spool::test
