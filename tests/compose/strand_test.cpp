#include "compose/support.hpp"

namespace spool::test {
namespace {

TEST(Strands, RunInOrderAndNeverTwoAtOnce) {
  std::vector<int> order;  // No lock.
  std::vector<int> expected;
  Executor pool({.workers = 4});
  const Strand strand(pool);
  for (int index = 0; index < 3000; ++index) {
    const auto body = [&order, index] { order.push_back(index); };
    const auto priority = static_cast<Priority>(index % 4);
    index % 3 == 0 ? static_cast<void>(strand.submit(body, {priority}))
                   : strand.post(body, {priority});
    expected.push_back(index);
  }
  pool.wait_idle();
  EXPECT_EQ(order, expected);
  EXPECT_EQ(pool.stats().succeeded, 3000);
}

TEST(Strands, ABlockedTaskKeepsTheNextOutButNotOtherWork) {
  Log log;
  const Event event;
  Executor pool({.workers = 1});
  const Strand strand(pool);
  strand.post([&] { event.wait(), log.add("first"); });
  const auto cancelled = strand.submit(log.note("cancelled"));
  strand.submit(log.note("second"), log.note("reply"));
  cancelled.cancel();
  EXPECT_EQ(cancelled.state(), TaskState::cancelled);
  pool.submit(log.note("other")).wait();
  event.set();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "other first second reply");
}

TEST(Strands, UseTheExecutorsCapacityAndOutliveTheirHandle) {
  Count runs{0};
  Executor pool({.workers = 1, .queue_capacity = 2});
  Hold hold(pool);
  {
    const Strand strand(pool);
    const auto first = strand.submit(counting(runs));
    strand.post(counting(runs));
    EXPECT_EQ(pool.stats().queued, 2);
    EXPECT_THROW(strand.submit(nothing), QueueFull);
    EXPECT_THROW(strand.post(nothing), QueueFull);
    first.cancel();
    strand.post(counting(runs));
  }
  hold.release();
  pool.shutdown();
  EXPECT_EQ(runs, 2);
  EXPECT_THROW(Strand(pool).post(nothing), ShutDown);
  EXPECT_THROW(Strand(pool).submit(nothing), ShutDown);
}

TEST(Strands, ATaskThatFillsTheQueueBehindItselfCanStillSubmit) {
  Executor pool({.workers = 1, .queue_capacity = 1});
  const Strand strand(pool);
  const Event event;
  const auto task = strand.submit([&] {
    event.wait();
    return pool.submit_blocking([] { return 1; }).get();
  });
  await([&] { return pool.stats().blocked == 1; });
  strand.post(nothing);
  strand.post(nothing);
  event.set();
  EXPECT_EQ(task.get(), 1);
}

TEST(Strands, RunAtTheHighestPriorityAmongTheirTasks) {
  Log log;
  Executor pool({.workers = 1});
  const Strand strand(pool);
  Hold hold(pool);
  pool.post(log.note("normal"));
  strand.post(log.note("low"), {Priority::low});
  strand.post(log.note("high"), {Priority::high});
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "low high normal");
}

TEST(Strands, WaitingForALaterTaskThrows) {
  Executor pool({.workers = 2});
  const Strand strand(pool);
  const auto direct = strand.submit([&] { strand.submit(nothing, {.name = "later"}).get(); });
  EXPECT_TRUE(mentions(error_of(direct), {"deadlock", "'later'", "strand"}));
  strand.post([&] {
    EXPECT_THROW(pool.submit(nothing).then(strand, nothing).then(nothing).get(), DeadlockError);
    EXPECT_THROW(pool.submit([&] { strand.submit(nothing).get(); }).get(), DeadlockError);
    EXPECT_FALSE(strand.submit(nothing).wait(1ms));
  });
  pool.wait_idle();
}

TEST(Strands, ACancellingShutdownDropsWhatWaits) {
  Count runs{0};
  Executor pool({.workers = 2});
  const Strand strand(pool);
  strand.post([](const CancelToken& token) { token.wait(); });
  await([&] { return pool.stats().blocked == 1; });
  strand.post(counting(runs));
  const auto task = strand.submit(counting(runs));
  pool.shutdown(Pending::cancel);
  EXPECT_EQ(runs, 0);
  EXPECT_EQ(why(task), "shutdown");
  EXPECT_EQ(pool.stats().cancelled, 2);
}

TEST(Strands, KeepTheirContinuationsUnlessTheseAreSentElsewhere) {
  Gate gate;
  Executor pool({.workers = 2});
  const Strand strand(pool);
  const auto source = strand.submit(nothing).then(nothing);
  source.wait();
  strand.post([&] { gate.pass(); });
  gate.await_arrivals();
  const auto stays = source.then(nothing);
  const auto spawned = strand.spawn([]() -> Coroutine<> { co_return; });
  source.then(pool, nothing).then(nothing).get();
  EXPECT_EQ(stays.state(), TaskState::queued);
  EXPECT_EQ(spawned.state(), TaskState::queued);
  gate.open();
  when_all(stays, spawned).get();
}

}  // namespace
}  // namespace spool::test
