// Which replies a blocking call runs, and what it does when it may run none.

#include "core/support.hpp"

namespace spool::test {
namespace {

/// Two workers and a hundred tasks whose replies need this thread.
class SynchronizedBatch : public testing::Test {
 protected:
  void submit_all(std::optional<int> capacity = {}) {
    pool.emplace(ExecutorOptions{.workers = 2, .queue_capacity = capacity});
    for (int& count : replies) {
      const auto reply = [&count, main = thread_id()](Task<void>&) {
        EXPECT_EQ(thread_id(), main);
        ++count;
      };
      last = pool->submit_blocking(nothing, reply,
                                   {.dispatch = Dispatch::synchronize, .group = &group});
    }
  }
  /// Runs `action` on a worker, behind the batch.
  void afterwards(std::function<void()> action) { pool->post(std::move(action)); }
  /// Only the two workers' last replies can be left when something behind the batch has run.
  void expect_delivered(int at_least = 98) {
    EXPECT_GE(std::count(replies.begin(), replies.end(), 1), at_least);
  }
  void TearDown() override {
    pool.reset();
    expect_delivered(100);
  }

  std::vector<int> replies = std::vector<int>(100);
  CleanupGroup group;
  std::optional<Executor> pool;
  Task<void> last;
};

TEST_F(SynchronizedBatch, RunsInsideATasksWait) {
  submit_all();
  EXPECT_TRUE(last.wait());
  expect_delivered();
}

TEST_F(SynchronizedBatch, RunsInsideATimedWait) {
  submit_all();
  EXPECT_TRUE(last.wait(1h));
  expect_delivered();
}

TEST_F(SynchronizedBatch, RunsInsideSubmitBlocking) {
  submit_all(4);
  expect_delivered(94);
}

TEST_F(SynchronizedBatch, RunsInsideAnEventsWait) {
  const Event event;
  submit_all();
  afterwards([event] { event.set(); });
  EXPECT_TRUE(event.wait());
  expect_delivered();
}

TEST_F(SynchronizedBatch, RunsInsideASemaphoresWait) {
  const Semaphore semaphore;
  submit_all();
  afterwards([semaphore] { semaphore.release(); });
  EXPECT_TRUE(semaphore.wait());
  expect_delivered();
}

TEST_F(SynchronizedBatch, RunsInsideATokensWait) {
  const CancelSource source;
  submit_all();
  afterwards([source] { source.cancel(); });
  EXPECT_TRUE(source.token().wait());
  expect_delivered();
}

TEST_F(SynchronizedBatch, RunsInsideWaitCallbacks) {
  submit_all();
  const Work work(*pool, nothing);
  work.submit();
  work.wait_callbacks();
  expect_delivered();
}

TEST_F(SynchronizedBatch, RunsInsideAnotherExecutorsDestructor) {
  submit_all();
  Executor({.workers = 1}).post([this] { last.wait(); });
  expect_delivered();
}

TEST_F(SynchronizedBatch, RunsInsideWaitIdle) {
  submit_all();
  EXPECT_TRUE(pool->wait_idle());
  expect_delivered(100);
}

TEST_F(SynchronizedBatch, RunsInsideCloseMembers) {
  submit_all();
  group.close_members(Pending::run);
  expect_delivered(100);
}

TEST_F(SynchronizedBatch, RunsInsideShutdown) {
  submit_all();
  pool->shutdown();
  expect_delivered(100);
}

TEST_F(SynchronizedBatch, RunsInsideTheDestructor) {
  submit_all();
  pool.reset();
  expect_delivered(100);
}

TEST(Pumping, QueuedRepliesRunOnlyForTheirOwnExecutorOrGroup) {
  Log log;
  Executor pool({.workers = 1});
  Executor other({.workers = 1});
  CleanupGroup group;
  Dispatcher::current().post(log.note("posted"));
  other.submit(nothing, log.note("other")).wait();
  pool.submit(nothing, log.note("pool")).wait();
  pool.submit(nothing, log.note("group"), {.group = &group}).wait();
  Event().wait(1ms);
  Executor({.workers = 1}).submit(nothing);
  EXPECT_EQ(log.text(), "");
  group.close_members();
  EXPECT_EQ(log.text(), "group");
  pool.wait_idle();
  EXPECT_EQ(log.text(), "group pool");
  other.shutdown();
  EXPECT_EQ(log.text(), "group pool other");
  EXPECT_EQ(Dispatcher::current().pump(), 1);
}

TEST(Pumping, WhatABodyPostedRunsBeforeItsReplyOrStep) {
  for (const std::string call : {"pump", "wait_idle", "shutdown", "close_members", "wait"}) {
    for (const std::string ending : {"queued", "synchronize", "step"}) {
      Log log;
      Executor pool({.workers = 1});
      CleanupGroup group;
      const auto ui = Dispatcher::current();
      const auto body = [&] { ui.post(log.note("a")), ui.post(log.note("b")); };
      const auto dispatch = ending == "queued" ? Dispatch::queued : Dispatch::synchronize;
      const auto task =
          ending == "step"
              ? pool.submit(body).then(ui, [&] { log.add("end"); }, {.group = &group})
              : pool.submit(body, log.note("end"), {.dispatch = dispatch, .group = &group});
      if (call == "wait_idle") pool.wait_idle();
      if (call == "shutdown") pool.shutdown();
      if (call == "close_members") group.close_members();
      if (call == "wait") task.wait(), pool.submit(nothing).wait();
      while (log.text().size() < 7) ui.pump(1min);
      EXPECT_EQ(log.text(), "a b end") << call << ' ' << ending;
    }
  }
}

TEST(Pumping, WaitsForAllTheWorkRunWhatItPosted) {
  for (const std::string call : {"wait_idle", "shutdown", "close_members"}) {
    Log log;
    Executor pool({.workers = 1});
    CleanupGroup group;
    const auto ask_and_tell = [&, ui = Dispatcher::current()] {
      const Event answered;
      ui.post([answered] { answered.set(); });
      answered.wait();
      ui.post(log.note("last"));
    };
    pool.submit(ask_and_tell, {.group = &group});
    if (call == "wait_idle") pool.wait_idle();
    if (call == "shutdown") pool.shutdown();
    if (call == "close_members") group.close_members();
    EXPECT_EQ(log.text(), "last") << call;
  }
}

TEST(Pumping, ASecondShutdownRunsNothing) {
  Log log;
  Executor other({.workers = 1});
  std::optional<Executor> pool(ExecutorOptions{.workers = 1});
  pool->shutdown();
  other.submit([&, ui = Dispatcher::current()] { ui.post(log.note("posted")); }, log.note("reply"),
               {.dispatch = Dispatch::synchronize});
  await([&] { return other.stats().replies_pending == 1; });
  pool.reset();
  EXPECT_EQ(log.text(), "");
  other.wait_idle();
  EXPECT_EQ(log.text(), "posted reply");
}

TEST(Pumping, APlainWaitLeavesPostedFunctionsForPump) {
  Log log;
  Executor pool({.workers = 1});
  pool.submit([&, ui = Dispatcher::current()] { ui.post(log.note("posted")); }).wait();
  Event().wait(1ms);
  EXPECT_EQ(log.text(), "");
  EXPECT_EQ(Dispatcher::current().pump(), 1);
}

TEST(Pumping, ASignalIsNotStrandedOnAWaiterThatIsBusyInAReply) {
  const Semaphore semaphore;
  Executor pool({.workers = 1});
  const auto reply = [&](Task<void>&) {
    semaphore.release();
    EXPECT_TRUE(semaphore.wait());
    semaphore.release();
  };
  Hold hold(pool);
  pool.submit(nothing, reply, {.dispatch = Dispatch::synchronize});
  const Thread releaser = once_blocked([&] { hold.release(); });
  EXPECT_TRUE(semaphore.wait());
}

TEST(Pumping, ShutdownKeepsPumpingWhileAWorkerIsInAnotherExecutorsReply) {
  Count started{0};
  Count replies{0};
  Executor other({.workers = 1});
  Executor pool({.workers = 1});
  pool.submit(Dispatcher::current).get().post([&] {
    ++started;
    other.submit(nothing, counting(replies), {.dispatch = Dispatch::synchronize});
    other.submit(nothing).wait();
  });
  await(started, 1);
  pool.shutdown();
  EXPECT_EQ(replies, 1);
}

TEST(Pumping, AWaitInsideAReplyLetsTheWorkersGoAndKeepsTheOrder) {
  for (const auto outer : {Dispatch::queued, Dispatch::synchronize}) {
    Log log;
    Task<void> last;
    Executor pool({.workers = 1});
    const auto reply = [&](Task<void>&) {
      last.wait();
      log.add("outer");
    };
    pool.submit(nothing, reply, {.dispatch = outer});
    for (const char* name : {"a", "b", "c"}) {
      last = pool.submit(nothing, log.note(name), {.dispatch = Dispatch::synchronize});
    }
    pool.wait_idle();
    EXPECT_EQ(log.text(), "outer a b c");
  }
}

TEST(Pumping, SubmitBlockingInsideAReplyGetsItsRoom) {
  Count replies{0};
  Executor pool({.workers = 1, .queue_capacity = 1});
  const auto reply = [&](Task<void>&) {
    for (int i = 0; i < 10; ++i) {
      pool.submit_blocking(nothing, counting(replies), {.dispatch = Dispatch::synchronize});
    }
    EXPECT_EQ(replies, 0);
  };
  pool.submit(nothing, reply, {.dispatch = Dispatch::synchronize});
  pool.wait_idle();
  EXPECT_EQ(replies, 10);
}

TEST(Pumping, DestructorsRunNoRepliesAndLetTheWorkersGo) {
  for (const std::string kind : {"work", "timer", "wait", "registration"}) {
    Log log;
    Count started{0};
    const CancelSource source;
    Executor pool({.workers = 1});
    Executor other({.workers = 1});
    pool.submit(nothing, log.note("reply"), {.dispatch = Dispatch::synchronize});
    const auto behind = pool.submit(nothing);
    const auto callback = [&](auto...) {
      ++started;
      behind.wait();
      log.add(kind);
    };
    {
      const Work work(other, callback);
      const Timer timer(other, callback);
      const Wait wait(other, callback);
      const auto registration = source.token().on_cancel(callback);
      if (kind == "work") work.submit();
      if (kind == "timer") timer.arm(0s);
      if (kind == "wait") wait.arm(Semaphore(1));
      if (kind == "registration") other.post([&] { source.cancel(); });
      await(started, 1);
    }
    EXPECT_EQ(log.text(), kind);
    pool.wait_idle();
    EXPECT_EQ(log.text(), kind + " reply");
  }
}

TEST(Stalls, AHeldWorkerNamesTheTaskAndTheThreadThatIsStuckElsewhere) {
  Thread([] {
    name_this_thread("stuck-ui");
    Gate reported;  // Stands for any wait that spool cannot see, such as std::future::get.
    std::vector<Stall> stalls;
    Executor pool({.workers = 1, .stall_after = 20ms, .on_stall = [&](const Stall& stall) {
                     stalls.push_back(stall);
                     reported.open();
                   }});
    const auto start = Clock::now();
    pool.submit(nothing, ignore_reply, {.dispatch = Dispatch::synchronize, .name = "export"});
    reported.pass();
    EXPECT_GE(Clock::now() - start, 20ms);
    await_stillness(60ms);
    pool.shutdown();
    ASSERT_EQ(stalls.size(), 1U);
    EXPECT_EQ(stalls[0].task, "export");
    EXPECT_EQ(stalls[0].thread, "stuck-ui");
    EXPECT_EQ(stalls[0].thread_id, thread_id());
    EXPECT_TRUE(mentions(stalls[0].message, {"export", "stuck-ui", "pump"}));
  }).join();
}

TEST(Stalls, AWaitThatNeedsAQueuedReplyReportsIt) {
  for (const std::string call : {"wait_idle", "shutdown", "close_members", "take"}) {
    Log log;
    Executor pool({.workers = 1, .stall_after = 10ms, .on_stall = [&](const Stall& stall) {
                     log.add(stall.task + '@' + std::to_string(stall.thread_id));
                   }});
    CleanupGroup group;
    const auto task = pool.submit([] { return std::make_unique<int>(); }, ignore_reply,
                                  {.group = &group, .name = "save"});
    const Thread waiter([&] {
      if (call == "wait_idle") pool.wait_idle();
      if (call == "shutdown") pool.shutdown();
      if (call == "close_members") group.close_members();
      if (call == "take") task.take();
    });
    EXPECT_EQ(log.await_words(1), "save@" + std::to_string(thread_id())) << call;
    Dispatcher::current().pump();
  }
}

TEST(Stalls, ASlowTaskOrAReplyThatHoldsNobodyUpIsNoStall) {
  Count stalls{0};
  Executor pool({.workers = 1, .stall_after = 1ms, .on_stall = counting(stalls)});
  pool.submit(nothing, ignore_reply).wait();
  await_stillness(10ms);
  Hold hold(pool);
  EXPECT_FALSE(pool.wait_idle(10ms));
  EXPECT_EQ(stalls, 0);
}

}  // namespace
}  // namespace spool::test
