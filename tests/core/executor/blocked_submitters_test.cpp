// submit_blocking on a full executor.

#include <list>

#include "core/support.hpp"

namespace spool::test {
namespace {

void submit_tree(Executor& pool, Count& runs, int depth) {
  ++runs;
  for (int child = 0; depth > 0 && child < 3; ++child) {
    pool.submit_blocking([&pool, &runs, depth] { submit_tree(pool, runs, depth - 1); });
  }
}

TEST(BlockedSubmitters, TasksThatSubmitToTheirOwnFullExecutorAllFinish) {
  for (const int spares : {0, 3, 256}) {
    for (const int capacity : {0, 4}) {
      Count runs{0};
      Executor pool({.workers = 2, .queue_capacity = capacity, .max_spares = spares});
      pool.submit_blocking([&] { submit_tree(pool, runs, 6); });
      pool.wait_idle();
      EXPECT_EQ(runs, 1093) << spares << " spares, capacity " << capacity;
    }
  }
}

TEST(BlockedSubmitters, TheCapacityHoldsForATaskWhileAnotherWorkerCanMakeRoom) {
  Executor pool({.workers = 2, .queue_capacity = 1, .max_spares = 0});
  Hold hold(pool, 1);
  Count submitted{0};
  pool.post([&] {
    for (; submitted < 3; ++submitted) pool.submit_blocking(nothing);
  });
  await([&] { return pool.stats().blocked == 1; });
  EXPECT_EQ(submitted, 1);
  EXPECT_EQ(pool.stats().queued, 1);
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(submitted, 3);
}

TEST(BlockedSubmitters, AnOutsideThreadIsNeverLetPastTheCapacity) {
  const Event event;
  Executor pool({.workers = 1, .queue_capacity = 1, .max_spares = 0});
  pool.post([&] { event.wait(); });
  await([&] { return pool.stats().blocked == 1; });
  pool.post(nothing);
  const Thread submitter([&] { pool.submit_blocking(nothing); });
  submitter.await_blocked();
  EXPECT_EQ(pool.stats().queued, 1);
  event.set();
}

TEST(BlockedSubmitters, GetRoomByPriorityAndThenInOrderOfArrival) {
  for (const int capacity : {0, 1, 3}) {
    Log log;
    Executor pool({.workers = 1, .queue_capacity = capacity});
    Hold hold(pool);
    for (int count = 0; count < capacity; ++count) pool.post(nothing, {Priority::critical});
    std::list<Thread> submitters;
    int number = 0;
    for (const Priority priority : {Priority::low, Priority::high, Priority::normal,
                                    Priority::critical, Priority::high, Priority::low}) {
      const std::string word = std::string(to_string(priority)) + std::to_string(++number);
      submitters
          .emplace_back([&, priority, word] { pool.submit_blocking(log.note(word), {priority}); })
          .await_blocked();
    }
    hold.release();
    EXPECT_EQ(log.await_words(6), "critical4 high2 high5 normal3 low1 low6") << capacity;
  }
}

TEST(BlockedSubmitters, OnePlaceWakesOnlyOneOfThem) {
  Executor pool({.workers = 1, .queue_capacity = 1});
  const Hold hold(pool);
  const Task<void> queued = pool.submit(nothing);
  const CancelSource source;
  Count last_id{0};
  std::list<Thread> submitters;
  for (int count = 0; count < 3; ++count) {
    submitters
        .emplace_back([&] {
          last_id = thread_id();
          pool.submit_blocking(nothing, {.token = source.token()});
        })
        .await_blocked();
  }
  const std::string sleeps = sleeps_of(last_id);
  queued.cancel();
  submitters.front().join();
  submitters.back().await_blocked();
  EXPECT_EQ(sleeps_of(last_id), sleeps);
  source.cancel();
}

TEST(BlockedSubmitters, AReplyThatRunsDuringTheWaitCanHaveTheRoom) {
  Log log;
  Gate gate;
  Executor pool({.workers = 1, .queue_capacity = 1});
  pool.submit([&] { gate.pass(); }, [&](auto&) { pool.submit_blocking(log.note("inner")); },
              {.dispatch = Dispatch::synchronize});
  gate.await_arrivals();
  pool.post(log.note("queued"));
  const Thread opener = once_blocked([&] { gate.open(); });
  pool.submit_blocking(log.note("outer"));
  pool.wait_idle();
  EXPECT_EQ(log.text(), "queued inner outer");
}

}  // namespace
}  // namespace spool::test
