#include "compose/support.hpp"

namespace spool::test {
namespace {

Coroutine<int> value_of(int value) { co_return value; }

Coroutine<int> depth_of(int levels) {
  if (levels == 0) co_return 0;
  co_return 1 + co_await depth_of(levels - 1);
}

TEST(Coroutines, AreLazyAndTakeAReplyAndOptions) {
  Log log;
  Executor pool({.workers = 1});
  const auto body = [&]() -> Coroutine<std::unique_ptr<int>> {
    log.add("body");
    co_return std::make_unique<int>(co_await value_of(4));
  };
  { const auto dropped = body(); }
  auto coroutine = body();
  EXPECT_EQ(log.text(), "");
  pool.spawn(std::move(coroutine), [&](auto& task) { log.add(std::to_string(*task.take())); },
             {.name = "named"});
  pool.wait_idle();
  EXPECT_EQ(log.text(), "body 4");
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_TRUE(mentions(error_of(pool.spawn(std::move(coroutine))), {"Coroutine is empty"}));
}

TEST(Coroutines, TheFrameGoesBeforeItsLambdaAndBothBeforeTheTaskEnds) {
  Log log;
  Executor pool({.workers = 1});
  auto body = [&, capture = on_destruction(log.note("lambda"))]() -> Coroutine<> {
    const auto local = on_destruction(log.note("frame"));
    co_await delay(1ms);
    fail();
  };
  EXPECT_EQ(error_of(pool.spawn(std::move(body))), "planned");
  EXPECT_EQ(log.text(), "frame lambda");
}

TEST(Coroutines, AwaitTasksAndCatchTheirFailures) {
  Executor pool({.workers = 2});
  const auto task = pool.spawn([&]() -> Coroutine<int> {
    const Task<int> kept = pool.submit([] { return 1; });
    const int& in_place = co_await kept;
    EXPECT_EQ(&in_place, &kept.get());
    const auto unique = co_await pool.submit([] { return std::make_unique<int>(2); });
    co_await pool.submit(nothing);
    try {
      co_await pool.submit(fail);
    } catch (const std::runtime_error&) {
      co_return in_place + *unique;
    }
    co_return 0;
  });
  EXPECT_EQ(task.get(), 3);
}

TEST(Coroutines, NeitherReadyAwaitsNorNestedCallsGrowTheStack) {
  constexpr int count = many(200'000);
  Executor pool({.workers = 1, .stack_size = 512 << 10});
  const auto ended = pool.submit([] { return 1; });
  const auto task = pool.spawn([&]() -> Coroutine<int> {
    int sum = 0;
    for (int round = 0; round < count; ++round) {
      sum += co_await ended;
      sum += co_await value_of(1);
    }
    co_return sum + co_await depth_of(count);
  });
  EXPECT_EQ(task.get(), 3 * count);
}

TEST(Coroutines, WhileSuspendedCountAsRunningAndHoldNoThreadOrRoom) {
  const Event go;
  Executor pool({.workers = 1, .queue_capacity = 1, .name = "sleepy"});
  const auto sleeper = [&]() -> Coroutine<> { co_await until(go); };
  for (int count = 1; count <= 100; ++count) {
    pool.spawn(sleeper);
    await([&] { return pool.stats().running == count && pool.stats().queued == 0; });
  }
  EXPECT_EQ(threads_named("sleepy"), 1);
  EXPECT_FALSE(pool.wait_idle(1ms));
  const Hold hold = [&] { return pool.submit_blocking(nothing).wait(), Hold(pool); }();
  pool.spawn(sleeper);
  EXPECT_THROW(pool.spawn(sleeper), QueueFull);
  go.set();
}

TEST(Coroutines, UntilTakesEverySourceOfAWait) {
  Executor pool({.workers = 1});
  const Semaphore semaphore(1);
  os::Flag flag;
  pool.spawn([&]() -> Coroutine<> {
        Log log;
        const auto note = log.results();
        note(co_await until(semaphore, 0s));
        note(co_await until(semaphore, 1ms));
        note(co_await until(CancelSource(1ms).token()));
        note(co_await until(pool.submit(nothing)));
        note(co_await until(detail::ready(flag.fd()), 1ms));
        flag.raise();
        note(co_await until(detail::ready(flag.fd())));
        EXPECT_EQ(log.text(), "signalled timed_out signalled signalled timed_out signalled");
        try {
          co_await until(readable(-1));
          ADD_FAILURE();
        } catch (const std::system_error&) {
        }
        const auto due = Clock::now() + 2ms;
        co_await delay(due);
        EXPECT_GE(Clock::now(), due);
      })
      .get();
}

TEST(Coroutines, GoOnInThePlaceWhereTheyWere) {
  Executor pool({.workers = 1, .name = "home"});
  Executor other({.workers = 1, .name = "other"});
  const Strand strand(other);
  const auto name = [] { return os::thread_name(thread_id()); };
  const std::vector<std::pair<detail::Place, std::string>> places{
      {Dispatcher::current(), name()}, {other, "other-1"}, {strand, "other-1"}, {pool, "home-1"}};
  pool.spawn([&]() -> Coroutine<> {
        for (const auto& place : places) {
          co_await resume_on(place.first);
          EXPECT_EQ(name(), place.second);
          co_await delay(1ms);
          EXPECT_EQ(name(), place.second);
          const Task<void> slow = pool.submit([] { std::this_thread::sleep_for(1ms); });
          co_await slow;
          EXPECT_EQ(name(), place.second);
        }
      })
      .get();
}

TEST(Coroutines, AShutdownWaitsForThoseThatLiveOrVisitThere) {
  Executor home({.workers = 1});
  Executor visited({.workers = 1});
  Gate arrived;
  Count steps{0};
  const auto task = home.spawn([&]() -> Coroutine<> {
    co_await resume_on(visited);
    arrived.open();
    for (; steps < 3; ++steps) co_await delay(2ms);
    co_await resume_on(home);
    co_await delay(2ms);
  });
  arrived.pass();
  visited.shutdown();
  EXPECT_EQ(steps, 3);
  home.shutdown();
  EXPECT_EQ(task.state(), TaskState::succeeded);
}

TEST(Coroutines, APlaceThatHasGoneCancelsThem) {
  Executor pool({.workers = 1});
  Executor closed({.workers = 1});
  closed.shutdown();
  std::optional<Dispatcher> ended;
  Thread([&] { ended = Dispatcher::current(); }).join();
  for (const detail::Place& place : {detail::Place(closed), detail::Place(*ended)}) {
    const auto task = pool.spawn([&]() -> Coroutine<> {
      co_await resume_on(place);
      ADD_FAILURE();
    });
    EXPECT_TRUE(mentions(error_of(task), {"cancelled (shutdown)"}));
  }
}

TEST(CoroutineCancel, InterruptsDelayAndUntilWhichConsumeNothing) {
  Executor pool({.workers = 1});
  const Semaphore semaphore;
  Gate gate;
  const auto task = pool.spawn([&]() -> Coroutine<> {
    const CancelToken token = co_await this_token;
    try {
      gate.open();
      co_await delay(1h);
    } catch (const Cancelled&) {
      EXPECT_EQ(why(token), "user: closed");
    }
    semaphore.release();
    co_await until(semaphore);
  });
  gate.pass();
  task.cancel(CancelReason::user, "closed");
  EXPECT_EQ(error_of(task), "cancelled (user): closed");
  EXPECT_EQ(drain(semaphore), 1);
  const auto timed = pool.spawn([]() -> Coroutine<> { co_await delay(1h); }, {.timeout = 1ms});
  EXPECT_EQ(error_of(timed), "cancelled (timeout)");
}

TEST(CoroutineCancel, ReachesAnAwaitedTaskUnlessShieldedAndWaitsForIt) {
  for (const bool shielded : {false, true}) {
    Gate gate;
    Executor pool({.workers = 2});
    const auto inner = pool.submit([&](const CancelToken& token) {
      gate.pass();
      token.throw_if_cancelled();
      return 5;
    });
    gate.await_arrivals();
    const auto outer = pool.spawn([&]() -> Coroutine<int> {
      if (shielded) co_return co_await shield(inner);
      co_return co_await inner;
    });
    await([&] { return outer.state() == TaskState::running; });
    outer.cancel();
    pool.submit(nothing).wait();  // The step is over.
    EXPECT_EQ(why(inner), shielded ? "none" : "user");
    EXPECT_FALSE(outer.wait(0s));
    gate.open();
    EXPECT_EQ(error_of(outer), shielded ? "" : "cancelled (user)");
  }
}

Coroutine<> spawn_below(Executor& pool, int levels, Count& bottom) {
  if (levels > 0) co_await pool.spawn(spawn_below(pool, levels - 1, bottom));
  ++bottom;
  co_await delay(1h);
}

TEST(CoroutineCancel, PassesDownALongChainWithoutRecursion) {
  Count bottom{0};
  Executor pool({.workers = 1, .stack_size = 512 << 10});
  const auto top = pool.spawn(spawn_below(pool, many(50'000), bottom));
  await(bottom, 1);
  pool.post([&] { top.cancel(); });
  EXPECT_THROW(top.get(), Cancelled);
}

TEST(CoroutineCancel, BeforeTheStartDestroysTheFrameUnrun) {
  Log log;
  Executor pool({.workers = 1});
  const Hold hold(pool);
  const auto body = [&](std::shared_ptr<void> /*parameter*/) -> Coroutine<> {
    co_return log.add("ran");
  };
  const auto task = pool.spawn(body(on_destruction(log.note("freed"))));
  EXPECT_TRUE(task.cancel());
  EXPECT_EQ(log.text(), "freed");
  EXPECT_EQ(pool.stats().queued, 0);
}

TEST(Cycles, AnAwaitThatClosesOneThrows) {
  Executor pool({.workers = 1});
  Task<void> first;
  Task<void> second;
  {
    const Hold hold(pool);
    first = pool.spawn([&]() -> Coroutine<> { co_await second; }, {.name = "first"});
    second = pool.spawn([&]() -> Coroutine<> { co_await first; }, {.name = "second"});
  }
  EXPECT_TRUE(mentions(error_of(first), {"deadlock", "'first'", "'second'"}));
}

TEST(Cycles, PassThroughBothAwaitsAndBlockingWaits) {
  Executor pool({.workers = 2});
  Task<void> coroutine;
  Gate gate;
  const auto blocking = pool.submit([&] { gate.pass(), coroutine.get(); }, {.name = "blocking"});
  coroutine = pool.spawn([&]() -> Coroutine<> { co_await blocking; }, {.name = "awaiting"});
  gate.open();
  EXPECT_TRUE(mentions(error_of(coroutine), {"deadlock", "'blocking'", "'awaiting'"}));
  EXPECT_FALSE(error_of(blocking).empty());
}

TEST(Coroutines, StepsThatBlockOnADispatcherNestOnlySoFar) {
  Executor pool({.workers = 1});
  const Dispatcher ui = Dispatcher::current();
  int depth = 0;
  int deepest = 0;
  std::vector<Task<void>> tasks;
  tasks.reserve(1'000);
  for (int count = 0; count < 1'000; ++count) {
    tasks.push_back(pool.spawn([&]() -> Coroutine<> {
      co_await resume_on(ui);
      deepest = std::max(deepest, ++depth);
      Event().wait(1us);
      --depth;
    }));
  }
  await([&] { return pool.stats().queued == 0; });
  when_all(tasks).get();
  EXPECT_LE(deepest, 128);
}

TEST(Coroutines, MovingToAStrandThatWaitsForThemIsADeadlock) {
  Executor pool({.workers = 2});
  const Strand strand(pool);
  const Event go;
  const auto mover = pool.spawn([&]() -> Coroutine<> {
    co_await until(go);
    co_await resume_on(strand);
  });
  strand.post([&] { mover.wait(); });
  await([&] { return pool.stats().blocked == 1; });
  go.set();
  EXPECT_TRUE(mentions(error_of(mover), {"deadlock", "needs a strand"}));
}

TEST(Coroutines, UntilATaskCountsInACycle) {
  Executor pool({.workers = 1});
  const Promise<Task<void>> after(pool);
  const auto watcher = pool.spawn([&]() -> Coroutine<> {
    const Task<void> later = co_await after.task();
    co_await until(later);
  });
  after.set_value(watcher.finally([](auto&) {}));
  EXPECT_TRUE(mentions(error_of(watcher), {"deadlock"}));
}

TEST(Coroutines, AShutdownThatCancelsReachesThoseThatHaveMovedIn) {
  Gate arrived;
  Executor home({.workers = 1});
  Executor other({.workers = 1});
  const auto visitor = home.spawn([&]() -> Coroutine<> {
    co_await resume_on(other);
    arrived.open();
    co_await delay(1h);
  });
  arrived.pass();
  other.shutdown(Pending::cancel);
  EXPECT_THROW(visitor.get(), Cancelled);
}

}  // namespace
}  // namespace spool::test
