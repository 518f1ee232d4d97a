// What is reported as a stall, in which words, and what is not.

#include <spool/detail/remote_task.hpp>

#include "core/support.hpp"

namespace spool::test {
namespace {

class StallWatch : public testing::Test {
 protected:
  ExecutorOptions options(std::string name = "pool", int max_spares = 8) {
    return {.workers = 1,
            .name = std::move(name),
            .max_spares = max_spares,
            .stall_after = 2ms,
            .on_stall = [this](const Stall& stall) {
              reports.add(stall.message);
              reported.set();
            }};
  }
  /// Long enough for several looks.
  static void outlast_the_watch() { std::this_thread::sleep_for(60ms); }

  Log reports;
  const Event reported;
};

TEST_F(StallWatch, NamesAReplyThatLiesUnrunBehindAWaitOnce) {
  Executor pool(options());
  pool.submit(nothing, ignore_reply, {.name = "load"}).wait(1min);
  const Promise<> promise(pool, {.name = "answer"});
  const Wait rescue(pool, [&](WaitResult) { promise.set_value(); });
  rescue.arm(reported);
  promise.task().get();
  const std::string first = reports.text();
  EXPECT_TRUE(mentions(first, {"Task::wait()", "task 'answer', an open promise",
                               "the reply of task 'load' lies unrun", "pump"}));
  pool.submit(outlast_the_watch).wait();
  EXPECT_EQ(reports.text(), first);
}

TEST_F(StallWatch, NamesThatReplyAgainForEachLaterWaitThatHangs) {
  Executor pool(options());
  pool.submit(nothing, ignore_reply, {.name = "load"}).wait(1min);
  for (int round = 0; round < 3; ++round) {
    reported.reset();
    pool.submit([&] { reported.wait(); }).get();
  }
  EXPECT_TRUE(mentions(reports.text(), {"the reply of task 'load' lies unrun"}));
}

TEST_F(StallWatch, NamesASharedLinkThatHoldsUpAWaitForItsCancelledChain) {
  Executor pool(options());
  const auto shared = pool.submit([&] { reported.wait(); }, {.name = "shared"});
  const auto next = shared.then(nothing);
  next.cancel();
  next.wait();
  EXPECT_TRUE(mentions(reports.text(), {"earlier links", "task 'shared'"}));
}

TEST_F(StallWatch, NamesAWaitForIdleThatIsLeftWithAnUntimedUntil) {
  Executor pool(options());
  pool.spawn([&]() -> Coroutine<> { co_await until(reported); }, {.name = "listener"});
  pool.wait_idle();
  EXPECT_TRUE(mentions(reports.text(), {"wait_idle()", "task 'listener'"}));
}

TEST_F(StallWatch, NamesAWaitThatIsLeftWithALoopOfDelays) {
  for (const bool by_close : {false, true}) {
    Executor pool(options());
    CleanupGroup group;
    const auto loop = [&]() -> Coroutine<> {
      while (!reported.wait(0s)) co_await delay(20ms);
    };
    pool.spawn(loop, {.group = &group, .name = "poller"});
    by_close ? group.close_members() : void(pool.wait_idle());
    reported.reset();
  }
  EXPECT_TRUE(mentions(reports.text(), {"wait_idle()", "close_members()", "'poller'", "endless"}));
}

TEST_F(StallWatch, NamesACloseWhoseMembersKeepAddingOthers) {
  Executor pool(options());
  CleanupGroup group;
  const std::function<void()> poll = [&] {
    std::this_thread::sleep_for(1ms);
    if (!mentions(reports.text(), {"keep adding"})) pool.submit(poll, {.group = &group});
  };
  poll();
  group.close_members();
  EXPECT_TRUE(mentions(reports.text(), {"close_members()", "keep adding"}));
}

TEST_F(StallWatch, NamesACoroutineThatSwallowsItsCancellationInALoop) {
  for (const bool by_delay : {false, true}) {
    Executor pool(options());
    const auto retry = [&]() -> Coroutine<> {
      while (!reported.wait(0s)) {
        try {
          if (by_delay) co_await delay(1h);
          const Promise<> never(pool);
          const auto task = never.task();
          co_await task;
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the mistake itself
        }
      }
    };
    const auto task = pool.spawn(retry, {.name = by_delay ? "sleeper" : "fetcher"});
    await([&] { return task.state() == TaskState::running; });
    task.cancel();
    task.wait();
    reported.reset();
  }
  EXPECT_TRUE(mentions(reports.text(), {"'sleeper' was cancelled", "'fetcher' was cancelled"}));
}

TEST_F(StallWatch, NamesACloseWhoseMemberHasPostedToABusyThread) {
  Executor pool(options());
  CleanupGroup group;
  const Dispatcher ui = Dispatcher::current();
  pool.submit([&] { ui.post(nothing); }, {.group = &group}).wait();
  pool.post([&] { group.close_members(); });
  await([&] { return mentions(reports.text(), {"close_members()", "a member's post"}); });
  pool.wait_idle();
}

TEST_F(StallWatch, NamesATaskThatACancelledUntilLeavesWithNoHandle) {
  for (const bool is_shared : {true, false}) {
    Gate gate;
    ExecutorOptions two = options();
    two.workers = 2;
    two.stall_after = 1h;
    Executor pool(two);
    Task<void> shared;
    const auto watcher = pool.spawn([&]() -> Coroutine<> {
      const auto watched = pool.submit([&] { gate.pass(); }, {.name = "watched"});
      if (is_shared) shared = watched;
      co_await until(watched, 1h);
    });
    gate.await_arrivals();
    watcher.cancel();
    watcher.wait();
    gate.open();
    EXPECT_EQ(bool{mentions(reports.text(), {"until()", "task 'watched'"})}, !is_shared);
  }
}

TEST_F(StallWatch, NamesWhatAnExecutorThatItsOwnStepDestroysCannotWaitFor) {
  ExecutorOptions patient = options();
  patient.stall_after = 1h;
  auto pool = std::make_unique<Executor>(patient);
  const auto step = pool->submit(nothing).then(Dispatcher::current(), [&] { pool.reset(); });
  const Event ran;
  step.then([ran] { ran.set(); }, {.name = "later"});
  ran.wait();
  EXPECT_TRUE(mentions(reports.text(), {"destroyed from inside", "task 'later'"}));
}

TEST_F(StallWatch, AWaitWithNoExecutorUsesTheOneThatItsThreadMade) {
  Executor pool(options());
  Dispatcher::current().post(nothing);
  reported.wait();
  EXPECT_TRUE(mentions(reports.text(), {"Event::wait()", "a posted function lies unrun"}));
  Dispatcher::current().pump();
}

TEST_F(StallWatch, NamesAnExecutorWhoseThreadsAreAllBlockedOutsideSpool) {
  Gate gate;
  Executor pool(options("full", 0));
  const auto block = [&] {
    const BlockingScope blocking;
    gate.pass();
  };
  pool.submit(block, {.name = "reader"});
  gate.await_arrivals();
  outlast_the_watch();
  EXPECT_EQ(reports.text(), "");
  pool.post(nothing);
  const std::string first = reports.await_words(1);
  EXPECT_TRUE(mentions(first, {"executor 'full'", "no thread", "task 'reader'", "max_spares"}));
  outlast_the_watch();
  EXPECT_EQ(reports.text(), first);
  gate.open();
}

TEST_F(StallWatch, NamesTheCoroutineThatADestructorWaitsFor) {
  const Semaphore jobs;
  const auto loop = [&]() -> Coroutine<> {
    while (!reported.is_set()) co_await until(jobs, 1ms);
  };
  Executor(options()).spawn(loop, {.name = "consumer"});
  EXPECT_TRUE(mentions(reports.text(), {"a shutdown", "task 'consumer'", "Pending::cancel"}));
}

TEST_F(StallWatch, NamesTheCallbackThatADestructorWaitsFor) {
  Count started{0};
  Executor pool(options());
  {
    const Timer timer(pool, [&] { ++started, reported.wait(); });
    timer.arm(0s);
    await(started, 1);
  }
  EXPECT_TRUE(mentions(reports.text(), {"the destructor", "executor 'pool'", "thread 'pool-1'"}));
}

TEST_F(StallWatch, NamesTheThreadOfACancelCallbackThatIsWaitedFor) {
  Count started{0};
  const CancelSource source;
  Executor pool(options());
  {
    const auto registration = source.token().on_cancel([&] { ++started, reported.wait(); });
    pool.post([&] { source.cancel(); });
    await(started, 1);
  }
  EXPECT_TRUE(mentions(reports.text(), {"CancelRegistration", "callback on thread 'pool-1'"}));
}

TEST_F(StallWatch, NamesAWaitThatHoldsUpItsStrand) {
  Executor pool(options());
  const Strand strand(pool);
  strand.post([&] { reported.wait(); });
  strand.post(nothing);
  EXPECT_TRUE(mentions(reports.await_words(1), {"Event::wait()", "behind it on its strand"}));
}

TEST_F(StallWatch, NamesACycleThroughAWaitForIdle) {
  Executor first(options("first"));
  Executor second(options("second"));
  second.submit([&] { reported.wait(); }, {.name = "inner"});
  first.submit([&] { second.wait_idle(); }).get();
  EXPECT_TRUE(mentions(reports.text(), {"wait_idle()", "executor 'second'", "task 'inner'"}));
}

TEST_F(StallWatch, NamesThePromiseThatKeepsAnExecutorFromBeingIdle) {
  Executor pool(options());
  const Promise<> promise(pool, {.name = "answer"});
  pool.spawn([&]() -> Coroutine<> { co_await promise.task(); });
  const Thread rescue([&] { reported.wait(), promise.set_value(); });
  pool.wait_idle();
  EXPECT_TRUE(mentions(reports.text(), {"wait_idle()", "task 'answer', an open promise"}));
}

TEST_F(StallWatch, NamesAMemberThatOnlyAnOutsiderCanEnd) {
  Executor pool(options());
  CleanupGroup group;
  pool.spawn([&]() -> Coroutine<> { co_await until(reported); }, {.group = &group});
  group.close_members();
  EXPECT_TRUE(mentions(reports.text(), {"close_members()", "until() with no time-out"}));

  reported.reset();
  const Promise<> promise(pool, {.group = &group, .name = "answer"});
  const Thread rescue([&] { reported.wait(), promise.set_value(); });
  group.close_members();
  EXPECT_TRUE(mentions(reports.text(), {"task 'answer', an open promise"}));
}

TEST_F(StallWatch, NamesAWaitThatHoldsUpTheOneThatItRunsInside) {
  ExecutorOptions patient = options();
  patient.on_stall = [&](const Stall& stall) {
    if (mentions(stall.message, {"Event::wait()"})) reports.add(stall.message), reported.set();
  };
  Executor pool(patient);
  pool.submit(nothing).then(Dispatcher::current(), [&] { reported.wait(); }).wait();
  EXPECT_TRUE(mentions(reports.text(), {"holds up Task::wait()"}));
}

TEST_F(StallWatch, NamesAWaitThatHoldsUpTheDeadlines) {
  Executor pool(options());
  const Promise<> promise(pool);
  const auto task = promise.task();
  const auto tester = std::this_thread::get_id();
  // A deadline that passes before the callback is registered runs it here.
  for (auto delay = 10ms; !reported.is_set(); delay *= 2) {
    Count calls{0};
    const CancelSource source(delay);
    const auto registration = source.token().on_cancel([&] {
      if (std::this_thread::get_id() != tester) task.wait();
      ++calls;
    });
    await([&] { return calls > 0 || reported.is_set(); });
    if (reported.is_set()) promise.set_value();
  }
  EXPECT_TRUE(mentions(reports.text(), {"Task::wait()", "the callbacks of all deadlines"}));
}

TEST_F(StallWatch, WorkThatAdvancesIsNoStall) {
  constexpr int parts = 500;
  const auto part = [](auto&&...) { std::this_thread::sleep_for(2ms); };
  ExecutorOptions patient = options();
  patient.stall_after = 400ms;
  Executor(patient).bulk(parts, part);
  Executor pool(patient);
  Task<void> last;
  for (int count = 0; count < parts; ++count)
    last = pool.submit(nothing).then(Dispatcher::current(), part);
  while (!last.wait(0s)) Dispatcher::current().pump(1s);
  pool.wait_idle();
  EXPECT_EQ(reports.text(), "");
}

TEST_F(StallWatch, AWaitForRemoteWorkIsNoStall) {
  struct Owner : detail::RemoteOwner {
    void on_cancelled() noexcept override {}
    void on_priority_changed() noexcept override {}
    void on_released() noexcept override {}
  };
  Executor pool(options());
  pool.submit(nothing, ignore_reply).wait(1min);
  const auto remote = *detail::RemoteTask<int>::accept(pool, detail::Admission::or_throw,
                                                       std::make_shared<Owner>(), ignore_reply, {});
  const Thread elsewhere([&] { outlast_the_watch(), remote.succeed(1); });
  remote.task().wait();
  EXPECT_EQ(reports.text(), "");
}

TEST_F(StallWatch, SlowWorkIsNoStall) {
  Executor pool(options());
  pool.submit(outlast_the_watch).get();
  pool.post(outlast_the_watch);
  pool.wait_idle();
  pool.submit([] { Event().wait(60ms); }).get();
  pool.submit(nothing, ignore_reply);
  Event().wait(60ms);
  pool.wait_idle();
  EXPECT_EQ(reports.text(), "");
}

}  // namespace
}  // namespace spool::test
