// What happens when a worker blocks: running the awaited task, spare threads, and deadlock errors.

#include "core/support.hpp"

namespace spool::test {
namespace {

int descend(Executor& pool, int depth) {
  if (depth == 0) return 0;
  return pool.submit([&pool, depth] { return descend(pool, depth - 1); }).get() + 1;
}

TEST(AwaitedTask, RunsOnTheWaitingWorkerTwentyDeep) {
  Executor pool({.workers = 1, .max_spares = 0});
  EXPECT_EQ(descend(pool, 21), 21);
}

TEST(AwaitedTask, IsTheOnlyOneThatTheWaitRuns) {
  Log log;
  Executor pool({.workers = 1});
  pool.post([&] {
    pool.post(log.note("urgent"), {.priority = Priority::critical});
    const auto child = pool.submit(thread_id, log.note("reply"), {.priority = Priority::low});
    EXPECT_EQ(child.get(), thread_id());
    log.add("parent");
  });
  log.await_words(2);
  pool.wait_idle();
  EXPECT_EQ(log.text(), "parent urgent reply");
}

TEST(AwaitedTask, GoesToASpareBeforeTheStackRunsOut) {
  Executor pool({.workers = 1});
  std::function<int(int)> threads_below = [&](int depth) {
    if (depth == 0) return 0;
    const int parent = thread_id();
    return pool
        .submit([&, parent] { return threads_below(depth - 1) + (thread_id() == parent ? 0 : 1); })
        .get();
  };
  EXPECT_GT(threads_below(1000), 1);
}

TEST(AwaitedTask, IsNotRunByATimedWaitOrByAnotherExecutorsWorker) {
  Executor pool({.workers = 1});
  Executor other({.workers = 1});
  pool.post([&] {
    const auto timed = pool.submit(thread_id);
    EXPECT_TRUE(timed.wait(1h));
    EXPECT_NE(timed.get(), thread_id());
    EXPECT_NE(other.submit(thread_id).get(), thread_id());
  });
  pool.wait_idle();
}

TEST(AwaitedTask, MayHaveASynchronizedReplyWhileTheMainThreadWaitsForItsParent) {
  Count replies{0};
  Executor pool({.workers = 1});
  const auto parent = pool.submit([&] {
    return pool.submit([] { return 3; }, counting(replies), {.dispatch = Dispatch::synchronize})
        .get();
  });
  EXPECT_EQ(parent.get(), 3);
  pool.wait_idle();
  EXPECT_EQ(replies, 1);
}

TEST(Spares, StandInForAWorkerInEveryWaitOfSpool) {
  Executor pool({.workers = 1, .queue_capacity = 2});
  const std::function<void()> waits[] = {[&] {
                                           const Event event;
                                           pool.post([event] { event.set(); });
                                           event.wait();
                                         },
                                         [&] {
                                           const Semaphore semaphore;
                                           pool.post([semaphore] { semaphore.release(); });
                                           semaphore.wait(1h);
                                         },
                                         [&] {
                                           const CancelSource source;
                                           pool.post([source] { source.cancel(); });
                                           source.token().wait();
                                         },
                                         [&] {
                                           const Work work(pool, nothing);
                                           work.submit();
                                           work.wait_callbacks();
                                         },
                                         [&] {
                                           CleanupGroup group;
                                           pool.submit(nothing, {.group = &group});
                                           group.close_members();
                                         },
                                         [&] {
                                           pool.submit(nothing, ignore_reply,
                                                       {.reply_on = Dispatcher::current()});
                                           Dispatcher::current().pump(Timeout::never());
                                         },
                                         [&] {
                                           for (int i = 0; i < 10; ++i)
                                             pool.submit_blocking(nothing);
                                         }};
  for (const auto& wait : waits) {
    pool.submit(wait).get();
    pool.wait_idle();
    EXPECT_EQ(pool.stats().blocked, 0);
  }
}

TEST(Spares, StandInDuringABlockingScopeHoweverDeeplyItNests) {
  Gate gate;
  Executor pool({.workers = 1});
  const BlockingScope harmless_off_a_worker;
  pool.post([&] {
    const BlockingScope outer;
    { const BlockingScope inner; }
    const BlockingScope inner;
    gate.pass();
  });
  gate.await_arrivals();
  EXPECT_EQ(pool.stats().blocked, 1);
  EXPECT_EQ(pool.stats().running, 1);
  pool.post([&] { gate.open(); });
  pool.wait_idle();
  EXPECT_EQ(pool.stats().blocked, 0);
}

TEST(Spares, StopAtTheLimitAndLoseNoTask) {
  const Event event;
  Executor pool({.workers = 2, .name = "limited", .max_spares = 3});
  for (int i = 0; i < 20; ++i) pool.post([&] { event.wait(); });
  await([&] { return pool.stats().blocked >= 5; });
  await_stillness(5ms);
  EXPECT_EQ(pool.stats().queued, 15);
  EXPECT_EQ(threads_named("limited"), 5);
  event.set();
  pool.wait_idle();
  EXPECT_EQ(pool.stats().succeeded, 20);
}

TEST(Spares, StandDownWhenTheWorkerIsBack) {
  const Event event;
  Gate gate;
  Executor pool({.workers = 1});
  for (int i = 0; i < 4; ++i) pool.post([&] { event.wait(); });
  await([&] { return pool.stats().blocked == 4; });
  event.set();
  pool.wait_idle();
  for (int i = 0; i < 4; ++i) pool.post([&] { gate.pass(); });
  gate.await_arrivals();
  await_stillness(5ms);
  EXPECT_EQ(pool.stats().running, 1);
  gate.open();
}

TEST(Deadlock, WaitingForIdleOrShuttingDownFromOwnTaskNamesIt) {
  Executor pool({.workers = 2, .name = "thumbs"});
  const auto refusal = [&](const std::function<void()>& body) {
    return message_of<DeadlockError>([&] { pool.submit(body, {.name = "export"}).get(); });
  };
  EXPECT_TRUE(mentions(refusal([&] { pool.wait_idle(); }), {"wait_idle", "export", "thumbs"}));
  EXPECT_TRUE(mentions(refusal([&] { pool.shutdown(); }), {"shutdown", "export", "thumbs"}));
  EXPECT_TRUE(pool.try_submit(nothing));
}

TEST(Deadlock, WaitingForIdleFromOwnReplyOrCallbackThrows) {
  Count refusals{0};
  Executor pool({.workers = 2});
  const auto attempt = [&](auto&&...) {
    EXPECT_THROW(pool.wait_idle(), DeadlockError);
    EXPECT_THROW(pool.shutdown(), DeadlockError);
    ++refusals;
  };
  for (const auto dispatch : {Dispatch::queued, Dispatch::synchronize, Dispatch::worker}) {
    pool.submit(nothing, attempt, {.dispatch = dispatch});
  }
  pool.post(attempt);
  const Work work(pool, attempt);
  work.submit();
  pool.wait_idle();
  EXPECT_EQ(refusals, 5);
}

TEST(Deadlock, ATaskMayWaitForAnotherExecutorsIdle) {
  Executor pool({.workers = 1});
  const auto task = pool.submit([] {
    Count replies{0};
    Executor inner({.workers = 1});
    inner.submit(nothing, counting(replies));
    inner.submit(nothing, counting(replies), {.dispatch = Dispatch::synchronize});
    inner.wait_idle();
    return replies.load();
  });
  EXPECT_EQ(task.get(), 2);
}

/// Each task waits for the next, and the last for the first. Returns the errors' messages.
std::vector<std::string> close_a_ring(const std::vector<Executor*>& pools, int running) {
  Gate gate;
  std::vector<Task<void>> tasks(pools.size());
  for (std::size_t i = 0; i < pools.size(); ++i) {
    const auto body = [&, i] {
      gate.pass();
      tasks[(i + 1) % tasks.size()].wait();
    };
    tasks[i] = pools[i]->submit(body, {.name = "link" + std::to_string(i)});
  }
  gate.await_arrivals(running);
  gate.open();
  std::vector<std::string> errors;
  for (const auto& task : tasks) {
    std::string error = message_of<DeadlockError>([&] { task.get(); });
    if (!error.empty()) errors.push_back(std::move(error));
  }
  return errors;
}

TEST(Deadlock, ACycleOfUntimedWaitsNamesItsTasks) {
  Executor one({.workers = 1});
  Executor three({.workers = 3});
  for (int round = 0; round < 100; ++round) {
    for (const auto& errors :
         {close_a_ring({&three, &three, &three}, 3), close_a_ring({&one, &one, &one}, 1),
          close_a_ring({&one, &three, &one}, 2)}) {
      ASSERT_FALSE(errors.empty());
      ASSERT_TRUE(mentions(errors.front(), {"link0", "link1", "link2"}));
    }
  }
}

TEST(Deadlock, ATaskThatWaitsForItselfThrows) {
  Executor pool({.workers = 1});
  const auto errors = close_a_ring({&pool}, 1);
  ASSERT_EQ(errors.size(), 1U);
  EXPECT_TRUE(mentions(errors.front(), {"link0"}));
}

TEST(Deadlock, ACycleWithATimedWaitInItIsNoError) {
  Gate gate;
  Task<void> untimed;
  Executor pool({.workers = 2});
  const auto timed = pool.submit([&] {
    gate.pass();
    return untimed.wait(20ms);
  });
  untimed = pool.submit([&] { timed.wait(); });
  gate.await_arrivals();
  gate.open();
  EXPECT_FALSE(timed.get());
  EXPECT_NO_THROW(untimed.get());
}

TEST(Deadlock, ChainsOfWaitsAreNeverMistakenForCycles) {
  Executor pool({.workers = 4});
  std::vector<Task<int>> tasks{pool.submit([] { return 0; })};
  for (int i = 0; i < 1000; ++i) {
    tasks.push_back(pool.submit([previous = tasks.back()] { return previous.get() + 1; }));
  }
  EXPECT_EQ(tasks.back().get(), 1000);
}

}  // namespace
}  // namespace spool::test
