#include "core/support.hpp"

namespace spool::test {
namespace {

TEST(Lanes, RunInStrictPriorityAndFirstInFirstOut) {
  Log log;
  Executor pool({.workers = 1});
  Hold hold(pool);
  for (const std::string round : {"1", "2", "3"}) {
    for (const auto priority :
         {Priority::normal, Priority::low, Priority::critical, Priority::high}) {
      const auto body = log.note(to_string(priority).front() + round);
      if (round == "2") {
        pool.post(body, {.priority = priority});
      } else {
        pool.submit(body, {.priority = priority});
      }
    }
  }
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "c1 c2 c3 h1 h2 h3 n1 n2 n3 l1 l2 l3");
}

TEST(Lanes, TasksFromAWorkerQueueBehindEarlierOnes) {
  Log log;
  Executor pool({.workers = 1});
  Hold hold(pool);
  pool.post([&] {
    pool.post(log.note("child1"));
    pool.submit(log.note("child2"));
  });
  pool.post(log.note("earlier"));
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "earlier child1 child2");
}

TEST(Lanes, ACriticalTaskOvertakesABacklogButNotTheRunningTask) {
  Log log;
  Executor pool({.workers = 1});
  Hold hold(pool);
  pool.post([&] {
    pool.post(log.note("critical"), {.priority = Priority::critical});
    log.add("running");
  });
  for (int i = 0; i < 3; ++i) pool.post(log.note("backlog"));
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "running critical backlog backlog backlog");
}

TEST(Lanes, LowStarvesWhileOtherWorkKeepsComing) {
  Count links{0};
  Executor pool({.workers = 1});
  std::function<void()> link = [&] {
    if (++links < 1000) pool.post(link);
  };
  Hold hold(pool);
  const auto low = pool.submit([&] { return links.load(); }, {.priority = Priority::low});
  pool.post(link);
  hold.release();
  EXPECT_EQ(low.get(), 1000);
  pool.wait_idle();
}

TEST(Lanes, SetPriorityMovesAWaitingTaskToTheBackOfItsNewLane) {
  Log log;
  Executor pool({.workers = 1});
  Hold hold(pool);
  const auto raised = pool.submit(log.note("raised"), {.priority = Priority::low});
  const auto lowered = pool.submit(log.note("lowered"), {.priority = Priority::high});
  const auto same = pool.submit(log.note("same"));
  pool.submit(log.note("high"), {.priority = Priority::high});
  pool.post(log.note("normal"));
  pool.post(log.note("low"), {.priority = Priority::low});
  EXPECT_TRUE(raised.set_priority(Priority::high));
  EXPECT_TRUE(lowered.set_priority(Priority::low));
  EXPECT_TRUE(same.set_priority(Priority::normal));
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "high raised normal same low lowered");
  EXPECT_FALSE(raised.set_priority(Priority::low));
}

TEST(Lanes, AllWorkersRunAtOnce) {
  Gate gate;
  Executor pool({.workers = 6});
  await_stillness(1ms);
  for (int i = 0; i < 8; ++i) pool.post([&] { gate.pass(); });
  gate.await_arrivals(6);
  EXPECT_EQ(pool.stats().running, 6);
  EXPECT_EQ(pool.stats().queued, 2);
  gate.open();
}

TEST(Capacity, CountsWaitingTasksOnly) {
  Gate gate;
  Executor pool({.workers = 4, .queue_capacity = 8});
  int accepted = 0;
  for (int i = 1; i <= 13; ++i) {
    if (pool.try_submit([&] { gate.pass(); })) ++accepted;
    gate.await_arrivals(std::min(i, 4));
  }
  const ExecutorStats stats = pool.stats();
  gate.open();
  EXPECT_EQ(accepted, 12);
  EXPECT_EQ(stats.running, 4);
  EXPECT_EQ(stats.queued, 8);
  EXPECT_EQ(stats.rejected, 1);
}

TEST(Capacity, ABurstFillsTheIdleWorkersAsWellAsTheQueue) {
  for (int round = 0; round < 50; ++round) {
    Gate gate;
    Executor pool({.workers = 4, .queue_capacity = 8});
    int accepted = 0;
    for (int i = 0; i < 13; ++i) accepted += pool.try_submit([&] { gate.pass(); }) ? 1 : 0;
    gate.open();
    ASSERT_EQ(accepted, 12);
  }
}

TEST(Capacity, AWorkerThatACallbackIsAboutToTakeMakesNoRoom) {
  for (int round = 0; round < 50; ++round) {
    Gate gate;
    Executor pool({.workers = 1, .queue_capacity = 2});
    const Work work(pool, [&] { gate.pass(); });
    work.submit();
    int accepted = 0;
    for (int i = 0; i < 4; ++i) accepted += pool.try_submit(nothing) ? 1 : 0;
    gate.open();
    ASSERT_EQ(accepted, 2);
  }
}

TEST(Capacity, RefusalsAreCountedAndNeverCallBack) {
  Count calls{0};
  Executor pool({.workers = 1, .queue_capacity = 1});
  Hold hold(pool);
  pool.post(nothing);
  EXPECT_THROW(pool.submit(counting(calls), counting(calls)), QueueFull);
  EXPECT_THROW(pool.post(counting(calls), {.priority = Priority::critical}), QueueFull);
  EXPECT_FALSE(pool.try_submit(counting(calls), counting(calls)));
  EXPECT_EQ(pool.stats().rejected, 3);
  hold.release();
  pool.shutdown();
  EXPECT_THROW(pool.submit(counting(calls), counting(calls)), ShutDown);
  EXPECT_THROW(pool.submit_blocking(counting(calls), counting(calls)), ShutDown);
  EXPECT_THROW(pool.post(counting(calls)), ShutDown);
  EXPECT_FALSE(pool.try_submit(counting(calls), counting(calls)));
  EXPECT_EQ(pool.stats().rejected, 7);
  EXPECT_EQ(Dispatcher::current().pump(), 0);
  EXPECT_EQ(calls, 0);
}

TEST(Capacity, AClosedUnboundedExecutorRefusesAndFreesTheBody) {
  Log log;
  Executor pool({.workers = 1});
  pool.shutdown();
  EXPECT_THROW(pool.submit([c = on_destruction(log.note("freed"))] {}, log.note("reply")),
               ShutDown);
  EXPECT_THROW(pool.post([c = on_destruction(log.note("freed"))] {}), ShutDown);
  EXPECT_EQ(pool.stats().rejected, 2);
  EXPECT_EQ(log.text(), "freed freed");
}

TEST(Capacity, ARefusedTrySubmitLeavesTheBodyUnmoved) {
  Executor pool({.workers = 1, .queue_capacity = 1});
  Hold hold(pool);
  pool.post(nothing);
  auto body = [value = std::make_unique<int>(7)] { return value ? *value : 0; };
  EXPECT_FALSE(pool.try_submit(std::move(body)));
  EXPECT_EQ(body(), 7);  // NOLINT(bugprone-use-after-move): that it was not moved is the point
}

TEST(Capacity, ABodyThatFailsToCopyGivesItsPlaceBack) {
  struct Uncopyable {
    Uncopyable() = default;
    Uncopyable(const Uncopyable&) { throw std::length_error("copy"); }
    void operator()() const {}
  };
  const Uncopyable body;
  Executor pool({.workers = 1, .queue_capacity = 1});
  Hold hold(pool);
  EXPECT_THROW(pool.submit(body), std::length_error);
  EXPECT_THROW(pool.post(body), std::length_error);
  EXPECT_TRUE(pool.try_submit(nothing));
}

TEST(Capacity, SubmitBlockingWaitsForRoom) {
  Log log;
  Executor pool({.workers = 1, .queue_capacity = 1});
  Hold hold(pool);
  pool.post(nothing);
  const Thread releaser = once_blocked([&] {
    log.add("room");
    hold.release();
  });
  const auto task = pool.submit_blocking([] { return 5; });
  EXPECT_EQ(log.text(), "room");
  EXPECT_EQ(task.get(), 5);
  EXPECT_EQ(pool.stats().rejected, 0);
}

TEST(Capacity, CancellingAWaitingTaskAdmitsABlockedSubmitter) {
  Executor pool({.workers = 1, .queue_capacity = 1});
  Hold hold(pool);
  const auto first = pool.submit(nothing);
  const Thread canceller = once_blocked([&] { first.cancel(); });
  EXPECT_EQ(pool.submit_blocking(nothing).state(), TaskState::queued);
  EXPECT_THROW(first.get(), Cancelled);
}

TEST(Capacity, ABlockedSubmitterStopsWaitingWhenItsTokenIsCancelled) {
  Log log;
  const CancelSource source;
  Executor pool({.workers = 1, .queue_capacity = 1});
  Hold hold(pool);
  pool.post(nothing);
  const Thread canceller = once_blocked([&] { source.cancel(CancelReason::superseded); });
  const auto task =
      pool.submit_blocking(log.note("body"), log.note("reply"), {.token = source.token()});
  EXPECT_EQ(why(task), "superseded");
  EXPECT_EQ(pool.stats().queued, 1);
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "reply");
}

TEST(Capacity, CallbacksThatCannotStartYetTakeNoRoom) {
  Count runs{0};
  Executor pool({.workers = 1, .queue_capacity = 0});
  const Wait wait(pool, [&](WaitResult) { pool.submit_blocking(counting(runs)); });
  Hold hold(pool);
  for (int i = 0; i < 3; ++i) wait.arm(Semaphore(1));
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(runs, 3);
}

TEST(Capacity, ManyBlockedSubmittersAllGetThroughWithinTheBound) {
  for (const int capacity : {0, 1, 3}) {
    Count runs{0};
    Executor pool({.workers = 2, .queue_capacity = capacity});
    const auto produce = [&] {
      for (int i = 0; i < 200; ++i) {
        pool.submit_blocking(counting(runs));
        EXPECT_LE(pool.stats().queued, capacity + pool.workers());
      }
    };
    { const Thread producers[] = {Thread(produce), Thread(produce), Thread(produce)}; }
    pool.wait_idle();
    EXPECT_EQ(runs, 600);
  }
}

TEST(Stats, FollowTasksThroughEveryStage) {
  Gate gate;
  Executor pool({.workers = 1});
  pool.submit(nothing, ignore_reply).wait();
  pool.submit([] { throw std::runtime_error("no"); }, ignore_reply).wait();
  pool.submit([] { throw Cancelled(); }).wait();
  pool.post(nothing);
  pool.post([&] { gate.pass(); });
  gate.await_arrivals();
  pool.submit(nothing).cancel();
  for (int i = 0; i < 3; ++i) pool.post(nothing);
  ExecutorStats stats = pool.stats();
  EXPECT_EQ(stats.queued, 3);
  EXPECT_EQ(stats.running, 1);
  EXPECT_EQ(stats.blocked, 0);
  EXPECT_EQ(stats.replies_pending, 2);
  EXPECT_EQ(stats.succeeded, 2);
  EXPECT_EQ(stats.failed, 1);
  EXPECT_EQ(stats.cancelled, 2);
  gate.open();
  pool.wait_idle();
  stats = pool.stats();
  EXPECT_EQ(stats.queued + stats.running + stats.replies_pending, 0);
  EXPECT_EQ(stats.succeeded, 6);
}

TEST(Stats, CountATaskByTheTimeItsWaitReturns) {
  Executor pool({.workers = 2});
  for (int done = 1; done <= 2000; ++done) {
    pool.submit(nothing).wait();
    ASSERT_EQ(pool.stats().succeeded, done);
  }
}

TEST(ExecutorOptions, NegativeValuesAreRefusedByName) {
  const auto refusal = [](const ExecutorOptions& options) {
    return message_of<std::invalid_argument>([&] { const Executor pool(options); });
  };
  EXPECT_TRUE(mentions(refusal({.workers = -1}), {"workers"}));
  EXPECT_TRUE(mentions(refusal({.queue_capacity = -1}), {"queue_capacity"}));
  EXPECT_TRUE(mentions(refusal({.max_spares = -1}), {"max_spares"}));
  EXPECT_TRUE(mentions(refusal({.stall_after = -1s}), {"stall_after"}));
}

TEST(ExecutorOptions, APriorityOutsideTheEnumIsRefused) {
  const auto bad = static_cast<Priority>(4);
  Executor pool({.workers = 1});
  Hold hold(pool);
  EXPECT_THROW(pool.post(nothing, {.priority = bad}), std::invalid_argument);
  EXPECT_THROW(pool.submit(nothing, {.priority = bad}), std::invalid_argument);
  EXPECT_THROW(pool.submit(nothing).set_priority(bad), std::invalid_argument);
  EXPECT_THROW(Work({.executor = pool, .priority = bad}, nothing), std::invalid_argument);
}

}  // namespace
}  // namespace spool::test
