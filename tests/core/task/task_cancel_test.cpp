#include "core/support.hpp"

namespace spool::test {
namespace {

TEST(TaskCancel, EndsAWaitingTaskAndFreesItsSlotAndCapturesAtOnce) {
  for (const auto dispatch : {Dispatch::queued, Dispatch::synchronize, Dispatch::worker}) {
    Log log;
    Executor pool({.workers = 1, .queue_capacity = 1});
    Hold hold(pool);
    const auto task = pool.submit([&, c = on_destruction(log.note("freed"))] { log.add("body"); },
                                  log.note("reply"), {.dispatch = dispatch});
    EXPECT_TRUE(task.cancel(CancelReason::superseded, "scrolled away"));
    EXPECT_EQ(log.text(), "freed");
    EXPECT_EQ(task.state(), TaskState::cancelled);
    EXPECT_FALSE(task.cancel(CancelReason::user));
    EXPECT_EQ(why(task), "superseded: scrolled away");
    EXPECT_TRUE(pool.try_submit(nothing));
    EXPECT_TRUE(mentions(message_of<Cancelled>([&] { task.get(); }), {"scrolled away"}));
    hold.release();
    pool.wait_idle();
    EXPECT_EQ(log.text(), "freed reply");
  }
}

TEST(TaskCancel, OnlyAsksARunningTask) {
  for (const auto outcome : {TaskState::succeeded, TaskState::failed, TaskState::cancelled}) {
    Gate gate;
    Executor pool({.workers = 1});
    const auto task = pool.submit([&](const CancelToken& token) {
      gate.pass();
      EXPECT_EQ(why(token), "user: stop");
      if (outcome == TaskState::failed) throw std::runtime_error("no");
      if (outcome == TaskState::cancelled) token.throw_if_cancelled();
    });
    gate.await_arrivals();
    EXPECT_TRUE(task.cancel(CancelReason::user, "stop"));
    EXPECT_FALSE(task.cancel(CancelReason::timeout));
    EXPECT_EQ(task.state(), TaskState::running);
    gate.open();
    task.wait();
    EXPECT_EQ(task.state(), outcome);
    EXPECT_EQ(why(task), "user: stop");
  }
}

TEST(TaskCancel, ATaskThatThrowsCancelledOfItsOwnAccordKeepsThatReason) {
  Executor pool({.workers = 1});
  const auto task = pool.submit([] { throw Cancelled(CancelReason::superseded, "stale"); });
  EXPECT_THROW(task.get(), Cancelled);
  EXPECT_EQ(task.state(), TaskState::cancelled);
  EXPECT_EQ(why(task), "superseded: stale");
}

TEST(TaskCancel, RacesWithTheWorkerToExactlyOneEnding) {
  Count runs{0};
  Count replies{0};
  int succeeded = 0;
  Executor pool({.workers = 2});
  for (int i = 0; i < 5000; ++i) {
    const auto task = pool.submit(counting(runs), counting(replies));
    if (i % 2 == 0) std::this_thread::yield();
    task.cancel();
    task.wait();
    if (task.state() == TaskState::succeeded) ++succeeded;
  }
  pool.wait_idle();
  EXPECT_EQ(runs, succeeded);
  EXPECT_EQ(replies, 5000);
  EXPECT_EQ(pool.stats().cancelled, 5000 - succeeded);
}

TEST(TaskToken, CancelsWaitingAndRunningTasksWithItsReason) {
  Gate gate;
  const CancelSource source;
  Executor pool({.workers = 1});
  const auto running = pool.submit(
      [&](const CancelToken& token) {
        gate.pass();
        token.throw_if_cancelled();
      },
      {.token = source.token()});
  gate.await_arrivals();
  const auto waiting = pool.submit(nothing, {.token = source.token()});
  source.cancel(CancelReason::superseded, "closed the tab");
  EXPECT_EQ(waiting.state(), TaskState::cancelled);
  EXPECT_EQ(why(waiting), "superseded: closed the tab");
  gate.open();
  EXPECT_THROW(running.get(), Cancelled);
  EXPECT_EQ(why(running), "superseded: closed the tab");
}

TEST(TaskToken, OneAlreadyCancelledKeepsTheBodyFromRunning) {
  Count runs{0};
  Count replies{0};
  const CancelSource source;
  source.cancel();
  Executor pool({.workers = 2});
  for (int i = 0; i < 1000; ++i) {
    const auto task = pool.submit(counting(runs), counting(replies), {.token = source.token()});
    ASSERT_EQ(task.state(), TaskState::cancelled);
  }
  pool.wait_idle();
  EXPECT_EQ(runs, 0);
  EXPECT_EQ(replies, 1000);
}

TEST(TaskToken, IsNotCancelledByItsTaskAndLeavesEndedTasksAlone) {
  const CancelSource source;
  Executor pool({.workers = 1});
  const auto ended = pool.submit(nothing, {.token = source.token()});
  ended.wait();
  Hold hold(pool);
  pool.submit(nothing, {.token = source.token()}).cancel();
  EXPECT_FALSE(source.cancelled());
  source.cancel();
  EXPECT_EQ(why(ended), "none");
}

TEST(TaskTimeout, CountsFromSubmissionEvenWhenEveryWorkerIsBusy) {
  Executor pool({.workers = 1});
  Hold hold(pool);
  const auto start = Clock::now();
  const auto task = pool.submit(nothing, {.timeout = 10ms});
  EXPECT_THROW(task.get(), Cancelled);
  EXPECT_GE(Clock::now() - start, 10ms);
  EXPECT_EQ(task.snapshot().cancellation->reason, CancelReason::timeout);
}

TEST(TaskTimeout, ReachesARunningTaskThroughItsToken) {
  Executor pool({.workers = 1});
  const auto task = pool.submit(
      [](const CancelToken& token) {
        token.wait();
        token.throw_if_cancelled();
      },
      {.timeout = 20ms});
  EXPECT_THROW(task.get(), Cancelled);
  EXPECT_EQ(task.snapshot().cancellation->reason, CancelReason::timeout);
}

TEST(TaskTimeout, LeavesAnEndedTaskAlone) {
  Executor pool({.workers = 1});
  const auto task = pool.submit([](CancelToken token) { return token; }, {.timeout = 1h});
  pool.shutdown(task.wait() ? Pending::cancel : Pending::run);
  EXPECT_EQ(why(task.get()), "none");
}

}  // namespace
}  // namespace spool::test
