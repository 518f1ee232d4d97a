// A worker that waits for a composed task runs what that needs, and nothing else.

#include <set>

#include "core/support.hpp"

namespace spool::test {
namespace {

using MakeTask = std::function<Task<void>(Executor&, const Strand&)>;

Coroutine<> sleep_then_submit(Executor& pool) {
  co_await delay(10us);
  co_await pool.submit(nothing);
}

Coroutine<> submit_from(Executor& elsewhere, Executor& pool) {
  co_await resume_on(elsewhere);
  co_await pool.submit(nothing);
}

/// Returns how many threads have run the waiting tasks.
std::size_t wait_in_many_tasks(int max_spares, const MakeTask& make) {
  const int count = many(10'000);
  Count finished{0};
  std::mutex mutex;
  std::set<int> threads;
  {
    Executor pool({.workers = 2, .max_spares = max_spares});
    const Strand strand(pool);
    Hold hold(pool);
    for (int index = 0; index < count; ++index) {
      pool.post([&] {
        make(pool, strand).get();
        const std::scoped_lock lock(mutex);
        threads.insert(thread_id());
        ++finished;
      });
    }
    hold.release();
    await(finished, count);
  }
  return threads.size();
}

TEST(Helping, ThousandsOfTasksWaitForComposedOnesOnTwoWorkers) {
  Executor elsewhere({.workers = 1});
  const std::vector<MakeTask> kinds = {
      [](Executor&, const Strand& strand) { return strand.submit(nothing); },
      [](Executor& pool, const Strand&) { return pool.submit(nothing).then(nothing); },
      [](Executor& pool, const Strand& strand) {
        return when_all(std::vector{pool.submit(nothing), strand.submit(nothing)});
      },
      [](Executor& pool, const Strand&) {
        return when_any(std::vector{pool.submit(nothing), pool.submit(nothing)}).then([](auto&) {});
      },
      [](Executor& pool, const Strand&) { return pool.spawn(sleep_then_submit(pool)); },
      [&](Executor& pool, const Strand&) { return pool.spawn(submit_from(elsewhere, pool)); },
      [&](Executor& pool, const Strand&) { return elsewhere.submit(nothing).then(pool, nothing); }};
  for (const MakeTask& make : kinds) {
    EXPECT_LE(wait_in_many_tasks(0, make), 2U);
    wait_in_many_tasks(8, make);
  }
  wait_in_many_tasks(ExecutorOptions().max_spares, kinds[0]);
}

TEST(Helping, RunsWhatIsAheadOnTheStrandAndNothingUnrelated) {
  Log log;
  Executor pool({.workers = 1, .max_spares = 0});
  const Strand strand(pool);
  pool.post([&] {
    pool.post(log.note("unrelated"));
    strand.post(log.note("ahead"));
    const auto awaited = strand.submit([&] { log.add("awaited"); });
    strand.post(log.note("behind"));
    awaited.wait();
    log.add("woken");
  });
  pool.wait_idle();
  EXPECT_EQ(log.text(), "ahead awaited woken unrelated behind");
}

TEST(Helping, ALongChainTakesNoStack) {
  Executor pool({.workers = 1, .max_spares = 0});
  const auto sum = [&] {
    Task<int> last = pool.submit([] { return 0; });
    for (int link = 0; link < many(50'000); ++link) last = last.then([](int n) { return n + 1; });
    return last.get();
  };
  EXPECT_EQ(pool.submit(sum).get(), many(50'000));
}

TEST(Helping, LeavesTheInputsOfWhenAnyToOtherThreads) {
  Executor pool({.workers = 1});
  const auto race = [&] {
    const auto slow = pool.submit([](const CancelToken& token) { token.wait(); });
    when_any(std::vector{slow, pool.submit(nothing)}).wait();
    slow.cancel();
  };
  pool.submit(race).get();
}

TEST(Helping, LeavesWhatIsAheadOfATaskThatMayBeWithdrawnToOtherThreads) {
  Executor pool({.workers = 1});
  const Strand strand(pool);
  const auto give_up = [&](bool on_strand) {
    const CancelSource source;
    const TaskOptions options{.token = source.token()};
    const auto endless = [&](const CancelToken& token) { source.cancel(), token.wait(); };
    if (!on_strand) {
      const auto chain = pool.submit(endless).then(nothing, options);
      EXPECT_THROW(chain.get(), Cancelled);
      return;
    }
    const auto slow = strand.submit(endless);
    EXPECT_THROW(strand.submit(nothing, options).get(), Cancelled);
    slow.cancel();
    slow.wait();
  };
  pool.submit([&] { give_up(false), give_up(true); }).get();
}

TEST(Helping, RunsWhatIsAheadOfSuchATaskWhenNoOtherThreadCan) {
  Executor pool({.workers = 1, .max_spares = 0});
  const Strand strand(pool);
  const TaskOptions timed{.timeout = 1h};
  const auto wait = [&] { strand.submit(nothing, timed).then(nothing, timed).get(); };
  EXPECT_NO_THROW(pool.submit(wait).get());
}

TEST(Helping, AStrandThatIsHeldFurtherDownTheStackIsADeadlock) {
  Executor pool({.workers = 1, .max_spares = 0});
  const Strand outer(pool);
  const Strand inner(pool);
  const auto task = outer.submit([&] { inner.submit([&] { outer.submit(nothing).get(); }).get(); });
  EXPECT_THROW(task.get(), DeadlockError);
}

TEST(Helping, AShutdownCancelsNoPromiseThatAHelperIsAboutToSet) {
  for (int round = 0; round < 50; ++round) {
    Executor pool({.workers = 1, .max_spares = 0});
    const Promise<> promise(pool);
    const auto setter = pool.spawn([promise]() -> Coroutine<> {
      co_await delay(100us);
      promise.set_value();
    });
    pool.post([&] { setter.wait(); });
    pool.shutdown();
    EXPECT_EQ(promise.task().state(), TaskState::succeeded);
  }
}

TEST(NeededSteps, ADestructorRunsOnlyTheStepsThatItsCallbackWaitsFor) {
  Log log;
  Count started{0};
  Executor pool({.workers = 1});
  const auto ui = Dispatcher::current();
  const auto source = pool.submit(nothing);
  source.wait();
  source.then(ui, [&] { log.add("unrelated"); });
  const auto needed = [&] { source.then(ui, [&] { log.add("nested"); }).get(), log.add("needed"); };
  {
    const Timer timer(pool, [&] { ++started, source.then(ui, needed).get(); });
    timer.arm(0s);
    await(started, 1);
  }
  EXPECT_EQ(log.text(), "nested needed");
  pool.wait_idle();
  EXPECT_EQ(log.text(), "nested needed unrelated");
}

}  // namespace
}  // namespace spool::test
