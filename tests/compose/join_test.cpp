#include "compose/support.hpp"

namespace spool::test {
namespace {

TEST(WhenAll, GivesTheResultsInOrder) {
  Executor pool({.workers = 2});
  std::vector<Task<int>> tasks;
  tasks.reserve(3);
  for (int value = 0; value < 3; ++value) tasks.push_back(pool.submit([value] { return value; }));
  EXPECT_EQ(when_all(tasks).get(), (std::vector{0, 1, 2}));
  EXPECT_EQ(tasks[2].get(), 2);
  when_all(std::vector{pool.submit(nothing), pool.submit(nothing)}).get();
  EXPECT_TRUE(when_all(std::vector<Task<int>>()).get().empty());

  auto [unique, none, text] =
      when_all(pool.submit([] { return std::make_unique<int>(5); }), pool.submit(nothing),
               pool.submit([] { return std::string("text"); }))
          .get();
  EXPECT_TRUE(*unique == 5 && none == std::monostate() && text == "text");
}

TEST(WhenAll, WorksOnTasksWhoseExecutorHasGone) {
  const auto task = Executor({.workers = 1}).submit([] { return 3; });
  EXPECT_EQ(std::get<0>(when_all(task).get()), 3);
}

TEST(WhenAll, TheFirstFailureCancelsTheRestWhichAreStillWaitedFor) {
  Gate started;
  Gate finish;
  Executor pool({.workers = 2});
  const auto slow = pool.submit([&](const CancelToken& token) {
    started.open();
    await([&] { return token.cancelled(); });
    finish.pass();
    token.throw_if_cancelled();
    return 0;
  });
  started.pass();
  Hold hold(pool, 1);
  const auto failing = pool.submit(fail);
  const auto queued = pool.submit([] { return 0; });
  const auto all = when_all(std::vector{slow, queued, failing});
  hold.release();
  finish.await_arrivals();
  EXPECT_FALSE(all.wait(0s));
  finish.open();
  EXPECT_EQ(error_of(all), "planned");
  EXPECT_EQ(queued.state(), TaskState::cancelled);
  EXPECT_EQ(slow.snapshot().cancellation->reason, CancelReason::superseded);
}

TEST(WhenAll, CancellingItCancelsTheInputsAndWaitsForThem) {
  Gate gate;
  Executor pool({.workers = 1});
  const auto running = pool.submit([&] { gate.pass(); });
  gate.await_arrivals();
  const auto queued = pool.submit(nothing);
  const auto all = when_all(running, queued);
  EXPECT_TRUE(all.cancel(CancelReason::user, "closed"));
  EXPECT_EQ(why(running), "user: closed");
  EXPECT_EQ(queued.state(), TaskState::cancelled);
  EXPECT_FALSE(all.wait(0s));
  gate.open();
  EXPECT_EQ(error_of(all), "cancelled (user): closed");
}

TEST(WhenAll, DeepNestingNeitherEndsNorCancelsRecursively) {
  Executor pool({.workers = 1, .stack_size = 512 << 10});
  for (const bool cancel : {false, true}) {
    const Promise<> start(pool);
    Task<void> outer = start.task();
    for (int depth = 0; depth < many(50'000); ++depth) outer = when_all(std::vector{outer});
    pool.post([&] { cancel ? outer.cancel() : start.set_value(); });
    outer.wait();
    EXPECT_EQ(outer.state(), cancel ? TaskState::cancelled : TaskState::succeeded);
    pool.wait_idle();
  }
}

TEST(WhenAny, GivesTheFirstToEndWithNoWorkerAndCancelsNothing) {
  Executor pool({.workers = 1});
  const Hold hold(pool);
  const std::vector tasks{pool.submit(nothing), pool.submit(nothing), pool.submit(nothing)};
  const auto any = when_any(tasks);
  const auto abandoned = when_any(tasks);
  EXPECT_TRUE(abandoned.cancel());
  EXPECT_EQ(abandoned.state(), TaskState::cancelled);
  EXPECT_FALSE(any.wait(0s));
  tasks[1].cancel();
  EXPECT_EQ(any.get(), 1U);
  EXPECT_EQ(when_any(tasks).get(), 1U);
  EXPECT_EQ(why(tasks[0]), "none");
  EXPECT_THROW(when_any(std::vector<Task<int>>()), std::invalid_argument);
}

TEST(Cycles, PassThroughAWhenAllButThroughAWhenAnyOnlyIfNoInputIsFree) {
  Executor pool({.workers = 1});
  const Promise<> free(pool);
  Task<void> self;
  Gate gate;
  self = pool.submit([&] {
    gate.pass();
    EXPECT_THROW(when_any(std::vector{self, self}).get(), DeadlockError);
    EXPECT_THROW(when_all(self, free.task()).get(), DeadlockError);
    EXPECT_EQ(when_any(std::vector{self, free.task()}).get(), 1U);
  });
  gate.open();
  await([&] { return pool.stats().blocked == 1; });
  free.set_value();
  self.get();
}

TEST(WhenAll, TakesAResultThatCannotBeCopiedAfterItsReply) {
  Gate go;
  Executor pool({.workers = 1});
  const auto make = [&] {
    go.pass();
    return std::make_unique<int>(4);
  };
  int seen = 0;
  const auto look = [&](auto& task) { seen += *task.get(); };
  const auto all = when_all(pool.submit(make, look, {.dispatch = Dispatch::worker}));
  go.open();
  EXPECT_EQ(*std::get<0>(all.get()), 4);
  const auto unwrapped = pool.submit(nothing).then(
      [&] { return pool.submit(make, look, {.dispatch = Dispatch::worker}); });
  EXPECT_EQ(*unwrapped.get(), 4);
  EXPECT_EQ(seen, 8);
}

TEST(Joins, OnTheSameInputsAllSeeTheFailureThatCancelledTheRest) {
  Executor pool({.workers = 1});
  const Promise<int> innocent(pool);
  const Promise<int> guilty(pool);
  const std::vector inputs{innocent.task(), guilty.task()};
  const auto first = when_all(inputs);
  const auto second = when_all(inputs);
  const auto any = when_any(inputs);
  guilty.set_error(std::make_exception_ptr(std::runtime_error("planned")));
  EXPECT_EQ(error_of(first), "planned");
  EXPECT_EQ(error_of(second), "planned");
  EXPECT_EQ(error_of(when_all(inputs)), "planned");
  EXPECT_EQ(any.get(), 1U);
}

TEST(WhenAll, ALongRowOfOverlappingJoinsIsCancelledWithoutRecursion) {
  Executor pool({.workers = 1});
  std::vector<Promise<>> promises;
  std::vector<Task<void>> joins;
  for (int count = 0; count < many(50'000); ++count) {
    promises.emplace_back(pool);
    if (count > 0)
      joins.push_back(when_all(std::vector{promises.end()[-2].task(), promises.back().task()}));
  }
  promises.front().task().cancel();
  EXPECT_EQ(joins.back().state(), TaskState::cancelled);
}

TEST(WhenAny, TakesTasksOfDifferentTypes) {
  Executor pool({.workers = 1});
  const Promise<int> never(pool);
  EXPECT_EQ(when_any(never.task(), pool.submit(nothing)).get(), 1U);
}

Task<void> no_tasks() { return when_all(std::vector<Task<void>>()); }

TEST(WhenAll, OfNothingIsFollowedAtOnceOrWhereThatIsSent) {
  in_fresh_process([] {
    const auto at_once = no_tasks().then(thread_id).then([](int id) { return id; });
    EXPECT_EQ(at_once.state(), TaskState::succeeded);
    EXPECT_EQ(at_once.get(), thread_id());
    EXPECT_EQ(no_tasks().then(Dispatcher::current(), thread_id).get(), thread_id());
    EXPECT_EQ(threads_named("spool-1"), 0);

    Executor pool({.workers = 1});
    const auto worker = pool.submit(thread_id);
    EXPECT_EQ(no_tasks().then(pool, thread_id).get(), worker.get());
    EXPECT_EQ(when_all(no_tasks(), worker).finally([](auto&) { return thread_id(); }).get(),
              worker.get());
  });
}

TEST(WhenAll, OfNothingMayBeFollowedByALongChainOrAReply) {
  Executor pool({.workers = 1, .stack_size = 512 << 10});
  const Promise<int> start(pool);
  Task<int> last = no_tasks().then([&] { return start.task(); });
  for (int link = 0; link < many(100'000); ++link) last = last.then([](int n) { return n + 1; });
  pool.post([&] { start.set_value(0); });
  EXPECT_EQ(last.get(), many(100'000));

  Hold hold(pool);
  const auto unique = no_tasks().then([&] {
    return pool.submit([] { return std::make_unique<int>(4); }, ignore_reply,
                       {.dispatch = Dispatch::worker});
  });
  hold.release();
  EXPECT_EQ(*unique.get(), 4);
}

TEST(WhenAll, RunsCoroutinesSideBySideWhereItIsAwaited) {
  Executor pool({.workers = 1, .queue_capacity = 1});
  const Dispatcher here = Dispatcher::current();
  const Event first;
  const Event second;
  const auto meet = [&](Event mine, Event theirs, int value) -> Coroutine<int> {
    EXPECT_TRUE(here.is_current());
    mine.set();
    co_await until(theirs);
    co_return value;
  };
  const auto task = pool.spawn([&]() -> Coroutine<int> {
    co_await resume_on(here);
    const auto [a, b, c] =
        co_await when_all(meet(first, second, 1), meet(second, first, 2), pool.submit(nothing));
    std::vector<Coroutine<int>> more;
    more.push_back(meet(first, first, a));
    more.push_back(meet(second, second, b));
    const std::vector<int> both = co_await when_all(std::move(more));
    co_return both[0] * 10 + both[1];
  });
  EXPECT_EQ(task.get(), 12);
}

TEST(WhenAll, ACoroutineThatFailsCancelsTheOthers) {
  Executor pool({.workers = 1});
  const auto sleeps = []() -> Coroutine<> { co_await delay(1h); };
  const auto fails = []() -> Coroutine<int> { co_return fail(); };
  EXPECT_EQ(error_of(pool.spawn(when_all(sleeps(), fails()))), "planned");
}

}  // namespace
}  // namespace spool::test
