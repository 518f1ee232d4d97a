#include "core/support.hpp"

namespace spool::test {
namespace {

void await_closed(Executor& pool) {
  await([&] { return !Work(pool, nothing).submit(); });
}

TEST(WaitIdle, WaitsForTheReplyWhileWaitDoesNot) {
  Count replies{0};
  Executor pool({.workers = 1});
  const auto task = pool.submit(nothing, counting(replies));
  EXPECT_TRUE(task.wait());
  EXPECT_EQ(task.state(), TaskState::succeeded);
  EXPECT_EQ(replies, 0);
  Thread([&] { EXPECT_FALSE(pool.wait_idle(0s)); }).join();
  const Thread other([&] {
    pool.wait_idle();
    EXPECT_EQ(replies, 1);
  });
  other.await_blocked();
  EXPECT_EQ(Dispatcher::current().pump(), 1);
}

TEST(WaitIdle, ATaskHasEndedWhileItsReplyIsStillRunning) {
  Gate gate;
  Executor pool({.workers = 1});
  const auto task = pool.submit([] { return 1; }, [&](Task<int>&) { gate.pass(); },
                                {.dispatch = Dispatch::worker});
  gate.await_arrivals();
  EXPECT_EQ(task.get(), 1);
  EXPECT_FALSE(pool.wait_idle(2ms));
  gate.open();
  EXPECT_TRUE(pool.wait_idle());
}

TEST(WaitIdle, CoversWorkThatTasksAndRepliesAdd) {
  Count runs{0};
  Executor pool({.workers = 2});
  std::function<void()> step = [&] {
    if (++runs < 200) pool.submit(nothing, [&](Task<void>&) { pool.post(step); });
  };
  pool.post(step);
  pool.wait_idle();
  EXPECT_EQ(runs, 200);
}

TEST(WaitIdle, IgnoresArmedWaitsAndTimers) {
  Executor pool({.workers = 1});
  const Wait wait(pool, [](WaitResult) {});
  const Timer timer(pool, nothing);
  wait.arm(Event());
  timer.arm(1h);
  EXPECT_TRUE(pool.wait_idle(0s));
}

TEST(Shutdown, RunFinishesAcceptedWorkAndJoinsAndMayBeRepeated) {
  Count calls{0};
  Executor pool({.workers = 2, .name = "joined"});
  Hold hold(pool);
  for (int i = 0; i < 10; ++i) {
    pool.submit([&](const CancelToken& token) { calls += token.cancelled() ? 0 : 1; },
                counting(calls));
  }
  const Thread releaser([&] {
    await_closed(pool);
    hold.release();
  });
  pool.shutdown(Pending::run);
  EXPECT_EQ(calls, 20);
  await([] { return threads_named("joined") == 0; });
  pool.shutdown(Pending::cancel);
  EXPECT_TRUE(pool.wait_idle(0s));
}

TEST(Shutdown, CancelEndsTheWaitingTasksBeforeItAsksTheRunningOnes) {
  Gate registered;
  Log log;
  Task<void> waiting;
  Executor pool({.workers = 1});
  pool.submit([&](const CancelToken& token) {
    const auto registration = token.on_cancel([&] { log.add(why(waiting)); });
    registered.open();
    await([&] { return !log.text().empty(); });
  });
  registered.pass();
  waiting = pool.submit(log.note("body"), log.note("reply"));
  pool.post(log.note("post"));
  pool.shutdown(Pending::cancel);
  EXPECT_EQ(log.text(), "shutdown reply");
  EXPECT_EQ(pool.stats().cancelled, 2);
}

TEST(Shutdown, CancelReachesTheTokenOfAPostedBody) {
  Log log;
  Executor pool({.workers = 1});
  pool.post([&](const CancelToken& token) {
    log.add(why(token));
    token.wait();
    log.add(why(token));
  });
  log.await_words(1);
  pool.shutdown(Pending::cancel);
  EXPECT_EQ(log.text(), "none shutdown");
}

TEST(Shutdown, CancelCallbacksMayReadStatsSubmitAndWaitForIdle) {
  Count registered{0};
  Count callbacks{0};
  CancelRegistration registrations[2];
  std::vector<Task<void>> tasks;
  Executor pool({.workers = 2, .max_spares = 0});
  const auto callback = [&] {
    EXPECT_EQ(pool.stats().queued, 0);
    EXPECT_THROW(pool.submit(nothing), ShutDown);
    EXPECT_TRUE(pool.wait_idle());
    ++callbacks;
  };
  for (CancelRegistration& registration : registrations) {
    tasks.push_back(pool.submit([&](const CancelToken& token) {
      registration = token.on_cancel(callback);
      ++registered;
      token.wait();
      token.throw_if_cancelled();
    }));
  }
  await(registered, 2);
  for (int i = 0; i < 5; ++i) tasks.push_back(pool.submit(nothing, ignore_reply));
  pool.shutdown(Pending::cancel);
  EXPECT_EQ(callbacks, 2);
  for (const auto& task : tasks) EXPECT_EQ(why(task), "shutdown");
}

// The task cannot end while its registration waits for the callback, which waits for the task.
TEST(Shutdown, ACallbackThatWaitsForIdleDoesNotHangOnItsOwnTasksRegistration) {
  Gate registered;
  Count callbacks{0};
  Executor pool({.workers = 1});
  const auto task = pool.submit([&](const CancelToken& token) {
    const auto registration = token.on_cancel([&] {
      ++callbacks;
      message_of<DeadlockError>([&] { pool.wait_idle(); });
    });
    registered.open();
    await(callbacks, 1);
  });
  registered.pass();
  pool.shutdown(Pending::cancel);
  EXPECT_EQ(why(task), "shutdown");
}

TEST(Shutdown, RefusesBlockedSubmitters) {
  Executor pool({.workers = 1, .queue_capacity = 1});
  Hold hold(pool);
  pool.post(nothing);
  const Thread submitter([&] {
    EXPECT_THROW(pool.submit_blocking(nothing), ShutDown);
    hold.release();
  });
  submitter.await_blocked();
  pool.shutdown();
  EXPECT_EQ(pool.stats().rejected, 1);
}

TEST(Shutdown, DisarmsWaitsAndTimers) {
  Count calls{0};
  const Semaphore semaphore;
  Executor pool({.workers = 1});
  const Wait wait(pool, counting(calls));
  const Timer timer(pool, counting(calls));
  wait.arm(semaphore);
  timer.arm(1h);
  pool.shutdown();
  semaphore.release();
  EXPECT_FALSE(wait.disarm());
  EXPECT_FALSE(timer.disarm());
  EXPECT_EQ(drain(semaphore), 1);
  EXPECT_EQ(calls, 0);
}

TEST(Shutdown, RunsOrDropsQueuedCallbacksAndLosesNoSignal) {
  for (const auto pending : {Pending::run, Pending::cancel}) {
    Count calls{0};
    const Semaphore semaphore(1);
    Executor pool({.workers = 1});
    const Wait wait(pool, counting(calls));
    pool.post([&](const CancelToken& token) {
      ++calls;
      if (pending == Pending::run) return await_closed(pool);
      await([&] { return token.cancelled(); });
    });
    await(calls, 1);
    wait.arm(semaphore);
    pool.shutdown(pending);
    EXPECT_EQ(calls, pending == Pending::run ? 2 : 1);
    EXPECT_EQ(drain(semaphore), pending == Pending::run ? 0 : 1);
  }
}

TEST(Shutdown, ASecondCallMayCancelWhatTheFirstIsWaitingFor) {
  Executor pool({.workers = 1});
  const auto task = pool.submit([](const CancelToken& token) { token.wait(); });
  const Thread patient([&] {
    pool.shutdown(Pending::run);
    EXPECT_TRUE(task.wait(0s));
  });
  await_closed(pool);
  pool.shutdown(Pending::cancel);
  EXPECT_EQ(why(task), "shutdown");
}

TEST(Destructor, RunsWhatWasAcceptedTenThousandTimesOver) {
  Count calls{0};
  for (int round = 1; round <= many(10'000); ++round) {
    Executor({.workers = 2}).submit(counting(calls), counting(calls));
    ASSERT_EQ(calls, 2 * round);
  }
}

TEST(Destructor, OnItsOwnWorkerClosesTheDoorAndLetsTheWorkersDrain) {
  for (const bool from_capture : {false, true}) {
    Log log;
    auto pool = std::make_shared<Executor>(ExecutorOptions{.workers = 1, .name = "orphan"});
    Hold hold(*pool);
    pool->post([&, last = pool]() mutable {
      if (!from_capture) last.reset();
      log.add("dropped");
    });
    pool->submit(log.note("drained"), log.note("reply"));
    pool.reset();
    hold.release();
    EXPECT_EQ(Dispatcher::current().pump(Timeout::never()), 1);
    EXPECT_EQ(log.text(), "dropped drained reply");
    await([] { return threads_named("orphan") == 0; });
  }
}

TEST(Destructor, InItsOwnReplyReturnsAndLaterRepliesStillRun) {
  for (const auto dispatch : {Dispatch::queued, Dispatch::synchronize, Dispatch::worker}) {
    Count replies{0};
    auto pool = std::make_unique<Executor>(ExecutorOptions{.workers = 1, .name = "orphan"});
    Hold hold(*pool);
    pool->submit(nothing, [&](Task<void>&) { pool.reset(); }, {.dispatch = dispatch});
    for (int i = 0; i < 3; ++i) pool->submit(nothing, counting(replies), {.dispatch = dispatch});
    hold.release();
    while (replies < 3) Dispatcher::current().pump(1ms);
    EXPECT_FALSE(pool);
    await([] { return threads_named("orphan") == 0; });
  }
}

TEST(Destructor, InItsOwnReplyWaitsForTheOtherTasksAndTheirPosts) {
  for (const auto dispatch : {Dispatch::queued, Dispatch::synchronize}) {
    Log log;
    Gate gate;
    const Dispatcher ui = Dispatcher::current();
    auto pool = std::make_unique<Executor>(ExecutorOptions{.workers = 1});
    Hold hold(*pool);
    const auto destroy = [&](Task<void>&) {
      const Thread opener = once_blocked([&] { gate.open(); });
      pool.reset();
      log.add("destroyed");
    };
    pool->submit(nothing, destroy, {.dispatch = dispatch});
    pool->submit([&] { gate.pass(), log.add("running"); });
    pool->post([&] { ui.post(log.note("post")); });
    hold.release();
    while (pool) ui.pump(Timeout::never());
    EXPECT_EQ(log.text(), "running post destroyed");
  }
}

TEST(Destructor, AReplyThatRunsInsideWaitIdleMayDestroyTheExecutor) {
  auto pool = std::make_unique<Executor>(ExecutorOptions{.workers = 1, .name = "orphan"});
  pool->submit(nothing, [&](Task<void>&) { pool.reset(); });
  EXPECT_TRUE(pool->wait_idle());
  EXPECT_FALSE(pool);
  await([] { return threads_named("orphan") == 0; });
}

TEST(Destructor, InAnotherExecutorsReplyDoesNotHangOnItsOwnReplies) {
  for (const auto dispatch : {Dispatch::queued, Dispatch::synchronize}) {
    Count replies{0};
    Executor outer({.workers = 1});
    outer.submit(nothing, [&](Task<void>&) {
      Executor inner({.workers = 1});
      for (int i = 0; i < 3; ++i) inner.submit(nothing, counting(replies), {.dispatch = dispatch});
    });
    outer.wait_idle();
    Dispatcher::current().pump();
    EXPECT_EQ(replies, 3);
  }
}

TEST(Destructor, HandlesThatOutliveTheExecutorAreInert) {
  Count calls{0};
  auto pool = std::make_unique<Executor>(ExecutorOptions{.workers = 1});
  const Environment environment = *pool;
  const auto task = pool->submit([] { return 4; });
  const Wait wait(environment, counting(calls));
  const Timer timer(environment, counting(calls));
  const Work work(environment, counting(calls));
  pool.reset();
  EXPECT_EQ(task.get(), 4);
  EXPECT_FALSE(task.cancel());
  EXPECT_FALSE(task.set_priority(Priority::high));
  EXPECT_FALSE(wait.arm(Semaphore(1)));
  EXPECT_FALSE(timer.arm(0s));
  EXPECT_FALSE(work.submit());
  EXPECT_FALSE(Work(environment, counting(calls)).submit());
  work.wait_callbacks();
  EXPECT_EQ(calls, 0);
}

TEST(Destructor, RacesSafelyWithCallsOnTaskHandles) {
  for (int round = 0; round < 300; ++round) {
    auto pool = std::make_unique<Executor>(ExecutorOptions{.workers = 1});
    const auto task = pool->submit(nothing);
    const Thread user([&] {
      task.set_priority(Priority::high);
      task.cancel();
      EXPECT_TRUE(task.wait());
    });
    pool.reset();
  }
}

}  // namespace
}  // namespace spool::test
