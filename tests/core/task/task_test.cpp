#include "core/support.hpp"

namespace spool::test {
namespace {

std::string long_text() { return {std::string(100, 'x')}; }  // Too long to live inside a string.

TEST(Task, GoesFromQueuedThroughRunningToSucceeded) {
  Gate gate;
  Executor pool({.workers = 1});
  Hold hold(pool);
  const auto task = pool.submit([&, value = std::make_unique<int>(42)] {
    gate.pass();
    return *value;
  });
  EXPECT_EQ(task.state(), TaskState::queued);
  EXPECT_FALSE(task.wait(0s));
  hold.release();
  gate.await_arrivals();
  EXPECT_EQ(task.state(), TaskState::running);
  EXPECT_FALSE(task.set_priority(Priority::high));
  const auto start = Clock::now();
  EXPECT_FALSE(task.wait(5ms));
  EXPECT_GE(Clock::now() - start, 5ms);
  gate.open();
  EXPECT_EQ(task.get(), 42);
  EXPECT_EQ(task.state(), TaskState::succeeded);
  EXPECT_FALSE(task.cancel());
  EXPECT_EQ(why(task), "none");
}

TEST(Task, GetRethrowsWhatTheBodyThrewEachTime) {
  Executor pool({.workers = 1});
  const auto task = pool.submit([]() -> int { throw std::out_of_range("page 9"); });
  EXPECT_EQ(message_of<std::out_of_range>([&] { task.get(); }), "page 9");
  EXPECT_THROW(task.take(), std::out_of_range);
  EXPECT_EQ(task.state(), TaskState::failed);
  EXPECT_EQ(message_of(task.snapshot().error), "page 9");
  EXPECT_THROW(pool.submit([] { throw 3; }).get(), int);
}

TEST(Task, EveryEndingDestroysTheCapturesFirstAndRepliesOnce) {
  for (const auto dispatch : {Dispatch::queued, Dispatch::synchronize, Dispatch::worker}) {
    for (const std::string ending : {"return", "throw", "give up", "cancel", "time out"}) {
      SCOPED_TRACE(ending);
      Log log;
      Task<void> task;
      Gate assigned;
      Executor pool({.workers = 1});
      Hold hold(pool);
      auto capture = on_destruction([&] {
        assigned.pass();
        log.add(task.wait(0s) || task.state() > TaskState::running ? "late" : "destroyed");
      });
      task = pool.submit(
          [&, capture = std::move(capture)] {
            if (ending == "throw") throw std::runtime_error("no");
            if (ending == "give up") throw Cancelled();
          },
          [&](Task<void>& ended) { log.add(std::string(to_string(ended.state()))); },
          {.dispatch = dispatch, .timeout = ending == "time out" ? Timeout(50ms) : Timeout()});
      assigned.open();
      if (ending == "cancel") task.cancel();
      if (ending == "time out") task.wait();
      hold.release();
      pool.shutdown();
      EXPECT_EQ(log.text(), ending == "return"  ? "destroyed succeeded"
                            : ending == "throw" ? "destroyed failed"
                                                : "destroyed cancelled");
    }
  }
}

TEST(Task, CapturesAreGoneWhenWaitIdleReturns) {
  Count destroyed{0};
  Executor pool({.workers = 2});
  for (int round = 1; round <= 500; ++round) {
    pool.post([capture = on_destruction(counting(destroyed))] {});
    pool.submit(nothing, [capture = on_destruction(counting(destroyed))](Task<void>&) {},
                {.dispatch = round % 2 == 0 ? Dispatch::worker : Dispatch::queued});
    pool.wait_idle();
    ASSERT_EQ(destroyed, 2 * round);
  }
}

TEST(Task, DroppingTheHandleCancelsNothing) {
  Log log;
  Executor pool({.workers = 1});
  Hold hold(pool);
  pool.submit([&](const CancelToken& token) { log.add(why(token)); }, log.note("reply"));
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "none reply");
}

TEST(Task, ManyThreadsWaitOnCopiesOfOneHandle) {
  Executor pool({.workers = 1});
  Hold hold(pool);
  const auto task = pool.submit(long_text);
  const auto read = [task] { EXPECT_EQ(task.get(), long_text()); };
  const Thread readers[] = {Thread(read), Thread(read), Thread(read)};
  for (const Thread& reader : readers) reader.await_blocked();
  hold.release();
}

TEST(Task, AnEmptyHandleThrows) {
  const Task<int> task;
  EXPECT_FALSE(task);
  EXPECT_THROW(task.wait(), std::logic_error);
  EXPECT_THROW(task.get(), std::logic_error);
  EXPECT_THROW(task.cancel(), std::logic_error);
  EXPECT_THROW(task.state(), std::logic_error);
  EXPECT_THROW(task.snapshot(), std::logic_error);
  EXPECT_THROW(task.set_priority(Priority::low), std::logic_error);
}

TEST(TaskResult, CopiesOfAHandleShareOneResultThatDiesWithTheLast) {
  Count destroyed{0};
  Executor pool({.workers = 1});
  auto task = pool.submit([&] { return on_destruction(counting(destroyed)); });
  auto copy = task;
  EXPECT_EQ(&task.get(), &copy.get());
  task = {};
  EXPECT_EQ(destroyed, 0);
  copy = {};
  EXPECT_EQ(destroyed, 1);
}

TEST(TaskResult, GetOnATemporaryGivesAValue) {
  Executor pool({.workers = 1});
  static_assert(std::is_same_v<decltype(pool.submit(long_text).get()), std::string>);
  const std::string& text = pool.submit(long_text).get();
  pool.wait_idle();
  EXPECT_EQ(text, long_text());
  EXPECT_EQ(*pool.submit([] { return std::make_unique<int>(3); }).get(), 3);
  EXPECT_EQ(pool.submit([] { return std::vector<std::unique_ptr<int>>(2); }).get().size(), 2U);
}

TEST(TaskResult, TakeLeavesTheResultForAPendingReplyAndForOtherHandles) {
  std::string replied;
  Executor pool({.workers = 1});
  EXPECT_EQ(pool.submit(long_text, [&](Task<std::string>& task) { replied = task.get(); }).get(),
            long_text());
  pool.wait_idle();
  EXPECT_EQ(replied, long_text());

  const auto task = pool.submit(long_text, [](Task<std::string>& ended) { ended.take(); });
  pool.wait_idle();
  EXPECT_EQ(Task<std::string>(task).take(), long_text());
  EXPECT_EQ(task.get(), long_text());
}

TEST(TaskResult, TakeMovesAnUnsharedResultOnce) {
  Executor pool({.workers = 1});
  const auto task = pool.submit(long_text);
  const void* buffer = task.get().data();
  const std::string taken = task.take();
  EXPECT_EQ(taken.data(), buffer);
  EXPECT_THROW(task.get(), std::logic_error);
  EXPECT_THROW(task.take(), std::logic_error);
}

TEST(TaskResult, GetFollowsAHandleThatAReplyReassigns) {
  Executor pool({.workers = 1});
  // It cannot end unless this thread goes on waiting.
  const auto submit_second = [&] {
    pool.submit([] {}, [](Task<void>&) {}, {.dispatch = Dispatch::synchronize});
    return pool.submit([] { return 2; });
  };
  Task<int> current;
  pool.submit([] {}, [&](Task<void>&) { current = submit_second(); },
              {.dispatch = Dispatch::synchronize});
  current = pool.submit([] { return 1; });
  EXPECT_EQ(current.get(), 2);
}

TEST(TaskResult, TakeFollowsAHandleThatItsOwnReplyReassigns) {
  Executor pool({.workers = 1});
  Task<std::unique_ptr<int>> current;
  current =
      pool.submit([] { return std::make_unique<int>(1); },
                  [&](auto&) { current = pool.submit([] { return std::make_unique<int>(2); }); },
                  {.dispatch = Dispatch::synchronize});
  EXPECT_EQ(*current.take(), 2);
}

TEST(TaskResult, AMoveOnlyResultIsNeverTakenFromUnderItsReply) {
  Log log;
  Executor pool({.workers = 1});
  const auto body = [] { return std::make_unique<int>(3); };
  const auto reply = [&](Task<std::unique_ptr<int>>& task) { log.add(task.get() ? "3" : "empty"); };
  EXPECT_EQ(*pool.submit(body, reply, {.dispatch = Dispatch::worker}).take(), 3);
  EXPECT_EQ(*pool.submit(body, reply, {.dispatch = Dispatch::synchronize}).take(), 3);
  const auto queued = pool.submit(body, reply);
  EXPECT_THROW(queued.take(), DeadlockError);
  pool.wait_idle();
  EXPECT_EQ(*queued.take(), 3);
  EXPECT_EQ(log.text(), "3 3 3");
}

TEST(TaskResult, AReplyMayTakeAMoveOnlyResult) {
  std::unique_ptr<int> taken;
  Executor pool({.workers = 1});
  const auto task = pool.submit([] { return std::make_unique<int>(3); },
                                [&](Task<std::unique_ptr<int>>& ended) { taken = ended.take(); });
  pool.wait_idle();
  ASSERT_TRUE(taken);
  EXPECT_EQ(*taken, 3);
  EXPECT_THROW(task.get(), std::logic_error);
}

TEST(Errors, AThrowingReplySetsReplyErrorAndNothingElse) {
  for (const auto dispatch : {Dispatch::queued, Dispatch::synchronize, Dispatch::worker}) {
    Log errors;
    const ErrorsTo capture(errors);
    Executor pool({.workers = 1});
    const auto task =
        pool.submit([] { return 1; }, [](Task<int>&) { throw std::runtime_error("oops"); },
                    {.dispatch = dispatch});
    pool.wait_idle();
    EXPECT_EQ(task.get(), 1);
    EXPECT_EQ(message_of(task.snapshot().reply_error), "oops");
    EXPECT_FALSE(task.snapshot().error);
    EXPECT_EQ(pool.stats().failed, 0);
    EXPECT_EQ(errors.text(), "");
  }
}

TEST(Errors, ThoseWithNoTaskGoToTheExecutorsHandler) {
  Log own;
  Log global;
  const ErrorsTo capture(global);
  Executor pool({.workers = 1,
                 .on_error = [&](const std::exception_ptr& error) { own.add(message_of(error)); }});
  const Work work(pool, [] { throw std::runtime_error("work"); });
  const Wait wait(pool, [](WaitResult) { throw std::runtime_error("wait"); });
  const Timer timer(pool, [] { throw std::runtime_error("timer"); });
  pool.submit([] { throw std::runtime_error("held by its task"); });
  pool.post([] { throw std::runtime_error("post"); });
  work.submit();
  wait.arm(Semaphore(1));
  timer.arm(1ms);
  EXPECT_EQ(own.await_words(4), "post work wait timer");
  EXPECT_EQ(global.text(), "");
  EXPECT_EQ(pool.stats().failed, 2);
}

TEST(Errors, TheProcessHandlerServesWhereThereIsNoOther) {
  Log log;
  const ErrorsTo capture(log);
  Executor pool({.workers = 1});
  pool.post([] { throw std::runtime_error("post"); });
  pool.wait_idle();
  Dispatcher::current().post([] { throw std::runtime_error("dispatcher"); });
  EXPECT_EQ(Dispatcher::current().pump(), 1);
  EXPECT_EQ(log.text(), "post dispatcher");
}

TEST(Errors, TheDefaultIsOneLineOnStderr) {
  Executor pool({.workers = 1});
  testing::internal::CaptureStderr();
  pool.post([] { throw std::runtime_error("disk on fire"); });
  pool.wait_idle();
  const std::string text = testing::internal::GetCapturedStderr();
  EXPECT_TRUE(mentions(text, {"disk on fire"}));
  EXPECT_EQ(text.find('\n'), text.size() - 1);
}

TEST(Errors, AHandlerThatThrowsDoesNotEndTheWorker) {
  Executor pool(
      {.workers = 1, .on_error = [](const std::exception_ptr& e) { std::rethrow_exception(e); }});
  pool.post([] { throw 1; });
  EXPECT_EQ(pool.submit([] { return 2; }).get(), 2);
}

TEST(Reentry, DestructorsOfCapturesAndResultsMayCallBackIn) {
  Count reentries{0};
  Executor pool({.workers = 1});
  CleanupGroup group;
  const CancelSource source;
  const Event event;
  const auto capture = [&] {
    return on_destruction([&] {
      pool.stats();
      pool.try_submit(nothing, {.token = source.token(), .timeout = 1h, .group = &group});
      Wait({.executor = pool, .group = &group}, [](WaitResult) {}).arm(event, 1h);
      Dispatcher::current().post(nothing);
      ++reentries;
    });
  };
  pool.post([c = capture()] {});
  pool.submit([&, c = capture()] { return capture(); }, [c = capture()](auto&) {});
  pool.wait_idle();
  await(reentries, 4);

  Hold hold(pool);
  pool.submit([c = capture()] {}).cancel();
  pool.submit([c = capture()] {}, {.token = source.token()});
  source.token().on_cancel([c = capture()] {}).reset();
  source.cancel();
  pool.submit([c = capture()] {}, {.group = &group});
  group.cancel();
  Work(pool, [c = capture()] {}).submit();
  Timer(pool, [c = capture()] {}).arm(1h);
  Wait(pool, [c = capture()](WaitResult) {}).arm(event);
  EXPECT_EQ(reentries, 11);

  pool.post([c = capture()] {});
  pool.submit([c = capture()] {});
  const Thread releaser([&] {
    await(reentries, 13);
    hold.release();
  });
  pool.shutdown(Pending::cancel);
  Dispatcher::current().pump();
}

TEST(Reentry, TheMoveConstructorOfABodyMayCallBackIn) {
  struct Nosy {
    Nosy(Executor& executor, Count& count) : pool(executor), runs(count) {}
    Nosy(Nosy&& other) noexcept : pool(other.pool), runs(other.runs) { pool.stats(); }
    void operator()() const { ++runs; }
    Executor& pool;
    Count& runs;
  };
  Count runs{0};
  Executor pool({.workers = 1, .queue_capacity = 100});
  for (int i = 0; i < 40; ++i) {
    pool.post(Nosy(pool, runs));
    pool.submit(Nosy(pool, runs));
  }
  pool.wait_idle();
  EXPECT_EQ(runs, 80);
}

}  // namespace
}  // namespace spool::test
