#include "compose/support.hpp"

namespace spool::test {
namespace {

TEST(Promises, TheFirstSettingWins) {
  Executor pool({.workers = 1});
  const Promise<std::unique_ptr<int>> promise(pool);
  const auto after = promise.task().then([](auto& value) { return *value; });
  Thread([copy = promise] { EXPECT_TRUE(copy.set_value(std::make_unique<int>(1))); }).join();
  auto second = std::make_unique<int>(2);
  EXPECT_FALSE(promise.set_value(std::move(second)));
  EXPECT_NE(second, nullptr);  // NOLINT(bugprone-use-after-move): a refusal leaves it
  EXPECT_FALSE(promise.set_error(std::make_exception_ptr(1)));
  EXPECT_EQ(after.get(), 1);
}

TEST(Promises, AnErrorFailsTheTaskAndACancelledCancelsIt) {
  Executor pool({.workers = 1});
  const Promise<int> failed(pool);
  EXPECT_THROW(failed.set_error(nullptr), std::invalid_argument);
  failed.set_error(std::make_exception_ptr(std::runtime_error("planned")));
  EXPECT_EQ(error_of(failed.task()), "planned");
  const Promise<> cancelled(pool);
  cancelled.set_error(std::make_exception_ptr(Cancelled(CancelReason::timeout)));
  EXPECT_EQ(why(cancelled.task()), "timeout");
}

TEST(Promises, TheLastCopyToGoBreaksIt) {
  Executor pool({.workers = 1});
  std::optional<Promise<int>> first(pool);
  const auto task = first->task();
  std::optional<Promise<int>> copy = first;
  first.reset();
  EXPECT_FALSE(task.wait(0s));
  copy.reset();
  EXPECT_THROW(task.get(), BrokenPromise);
}

TEST(Promises, CancellingEndsTheTaskAndTellsTheProducer) {
  Log log;
  Executor pool({.workers = 1});
  const Promise<int> promise(pool, {.timeout = 1ms});
  const auto registration = promise.token().on_cancel(log.note("stop"));
  EXPECT_THROW(promise.task().get(), Cancelled);
  EXPECT_EQ(log.await_words(1), "stop");
  EXPECT_FALSE(promise.set_value(1));
}

TEST(Promises, AnOpenOneIsNotWorkNorAreItsContinuations) {
  Executor pool({.workers = 1, .queue_capacity = 0});
  Executor other({.workers = 1});
  const Promise<> promise(pool);
  const auto after =
      when_all(promise.task().then(nothing), pool.submit(nothing)).then(other, [](auto&) {});
  const auto unwrapping = other.submit(nothing).then([&] { return promise.task(); });
  EXPECT_TRUE(pool.wait_idle());
  EXPECT_TRUE(other.wait_idle());
  EXPECT_EQ(pool.stats().queued + pool.stats().running, 0);
  promise.set_value();
  other.wait_idle();
  EXPECT_EQ(after.state(), TaskState::succeeded);
  EXPECT_EQ(unwrapping.state(), TaskState::succeeded);
}

TEST(Promises, ShutdownCancelsOneOnlyOnceNothingElseCanRun) {
  Executor pool({.workers = 1});
  const Promise<int> by_coroutine(pool);
  const Promise<int> by_reply(pool);
  const Promise<int> never(pool);
  pool.spawn(
      [&]() -> Coroutine<> {
        co_await delay(20ms);
        by_coroutine.set_value(1);
      },
      [&](auto&) { by_reply.set_value(2); });
  const auto awaiting = pool.spawn([&]() -> Coroutine<int> { co_return co_await never.task(); });
  const auto blocked = pool.submit([&] { return never.task().get(); });
  const auto cleaned = never.task().finally([](auto&) { return 3; });
  pool.shutdown();
  EXPECT_EQ(by_coroutine.task().get() + by_reply.task().get() + cleaned.get(), 6);
  EXPECT_TRUE(mentions(why(never.task()), {"shutdown"}));
  EXPECT_EQ(awaiting.state(), TaskState::cancelled);
  EXPECT_EQ(blocked.state(), TaskState::cancelled);
  EXPECT_THROW(Promise<>{pool}, ShutDown);
}

TEST(Promises, ShutdownGivesUpOnAnotherExecutorsOpenOne) {
  Executor first({.workers = 1});
  const Promise<> promise(first);
  const auto after = promise.task().then(Executor({.workers = 1}), nothing);
  EXPECT_EQ(after.state(), TaskState::cancelled);
  EXPECT_TRUE(promise.set_value());
}

TEST(Promises, MayOutliveTheirExecutor) {
  const Promise<int> promise(Executor({.workers = 1}));
  EXPECT_FALSE(promise.set_value(1));
  EXPECT_THROW(promise.task().get(), Cancelled);
}

TEST(Promises, ShutdownCancelsOneThatHoldsUpWhatIsQueued) {
  Count ran{0};
  Gate started;
  Executor pool({.workers = 1, .max_spares = 0});
  const Promise<> never(pool);
  pool.submit([&] {
    started.open();
    never.task().wait();
  });
  started.pass();
  pool.post(counting(ran));
  pool.submit(nothing).then(counting(ran));
  pool.shutdown();
  EXPECT_EQ(ran, 2);
}

TEST(Promises, ShutdownCancelsOneThatAStrandAReplyOrUntilWaitsFor) {
  Count ran{0};
  Executor pool({.workers = 2});
  const Promise<> never(pool);
  const Strand strand(pool);
  strand.post([&] { never.task().wait(); });
  strand.post(counting(ran));
  pool.submit(nothing, [&](auto&) { ran += never.task().wait() ? 1 : 0; },
              {.dispatch = Dispatch::worker});
  pool.spawn([&]() -> Coroutine<> {
    co_await until(never.task());
    ++ran;
  });
  pool.shutdown();
  EXPECT_EQ(ran, 3);
}

TEST(Promises, ShutdownWaitsForOneThatAnotherExecutorIsAboutToSet) {
  Executor first({.workers = 1});
  const Promise<int> promise(first);
  first.spawn([&]() -> Coroutine<> {
    co_await delay(30ms);
    promise.set_value(2);
  });
  const auto after = promise.task().then(Executor({.workers = 1}), [](int value) { return value; });
  EXPECT_EQ(after.get(), 2);
}

TEST(Promises, ShutdownFromInsideTheirExecutorWaitsForItsOtherWork) {
  Executor first({.workers = 1});
  const Promise<int> promise(first);
  const Promise<int> never(first);
  first.spawn([&]() -> Coroutine<> {
    co_await delay(30ms);
    promise.set_value(2);
  });
  const auto inner = first.submit([&] {
    const auto same = [](int value) { return value; };
    Executor second({.workers = 1});
    const auto set = promise.task().then(second, same);
    const auto cleaned = never.task().then(second, same).finally([](auto&) { return 3; });
    second.shutdown();
    return set.get() + cleaned.get();
  });
  EXPECT_EQ(inner.get(), 5);
}

}  // namespace
}  // namespace spool::test
