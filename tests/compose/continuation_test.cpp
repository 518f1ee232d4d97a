#include "compose/support.hpp"

namespace spool::test {
namespace {

TEST(Then, PassesTheResultOnAndUnwrapsATask) {
  Executor pool({.workers = 2});
  const Task<std::string> task =
      pool.submit([] { return std::make_unique<int>(20); })
          .then([](std::unique_ptr<int>& value) { return *value + 1; })
          .then([&](int value) { return pool.submit([value] { return value * 2; }); })
          .then([](int value) { return std::to_string(value); });
  EXPECT_EQ(task.get(), "42");
  EXPECT_EQ(pool.submit(nothing).then(nothing).then([] { return 1; }).get(), 1);
}

TEST(Then, RunsOnTheExecutorOfASourceThatEndedLongAgo) {
  std::optional<Executor> pool(ExecutorOptions{.workers = 1, .name = "source"});
  const auto plain = pool->submit(nothing);
  const auto replied = pool->submit(nothing, ignore_reply);
  pool->wait_idle();
  const auto name = [] { return os::thread_name(thread_id()); };
  EXPECT_EQ(plain.then(name).get(), "source-1");
  EXPECT_EQ(replied.then(name).get(), "source-1");

  pool.emplace(ExecutorOptions{.workers = 1, .name = "other"});  // Perhaps at the same address.
  EXPECT_THROW(plain.then(name), ShutDown);
  EXPECT_EQ(plain.then(*pool, name).get(), "other-1");
  pool->shutdown();
  EXPECT_THROW(plain.then(*pool, name), ShutDown);
  EXPECT_THROW(Task<void>().then(name), std::logic_error);
}

TEST(Then, IsRefusedNeitherByAFullQueueNorByTheDestructor) {
  Count ends{0};
  {
    Executor pool({.workers = 2, .queue_capacity = 1});
    for (int chain = 0; chain < 1000; ++chain) {
      pool.submit_blocking(nothing).then(nothing).then(nothing).then(counting(ends));
    }
  }
  EXPECT_EQ(ends, 1000);
}

TEST(Then, AShutdownWaitsForOneWhoseSourceIsOnAnotherExecutor) {
  Gate gate;
  Executor first({.workers = 1});
  Executor second({.workers = 1});
  const Promise<int> unrelated(first);
  const auto task = first.submit([&] { gate.pass(); }).then(second, [] { return 7; });
  EXPECT_FALSE(second.wait_idle(0s));
  const Thread opener = once_blocked([&] { gate.open(); });
  second.shutdown();
  EXPECT_EQ(task.state(), TaskState::succeeded);
  unrelated.set_value(0);
}

TEST(Then, InheritsItsSourcesPriorityUnlessGivenOne) {
  Log log;
  Executor pool({.workers = 1});
  Hold hold(pool);
  pool.post(log.note("normal"));
  const auto source = pool.submit(log.note("source"), {Priority::high});
  source.then(pool, log.note("low"), {Priority::low});
  source.then(log.note("inherited"));
  EXPECT_TRUE(source.then(log.note("raised")).set_priority(Priority::critical));
  hold.release();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "source raised inherited normal low");
}

TEST(Then, AFailureOrCancellationSkipsItAndArrivesUnchanged) {
  Log log;
  Executor pool({.workers = 1, .on_unobserved = log.note("unobserved")});
  {
    const auto failed = pool.submit(fail);
    const auto after = failed.then(log.note("ran")).then(Dispatcher::current(), log.note("ran"));
    await([&] { return after.state() == TaskState::failed; });
    EXPECT_EQ(after.snapshot().error, failed.snapshot().error);

    const Hold hold(pool);
    const auto cancelled = pool.submit(nothing);
    const auto skipped = cancelled.then(log.note("ran")).then(log.note("ran"));
    cancelled.cancel(CancelReason::superseded, "newer");
    EXPECT_EQ(skipped.state(), TaskState::cancelled);
    EXPECT_EQ(why(skipped), "superseded: newer");
    EXPECT_THROW(skipped.get(), Cancelled);
  }
  pool.wait_idle();
  EXPECT_EQ(log.text(), "");
}

TEST(Then, AnUnreadFailureIsReportedOnceAtTheEndOfTheChain) {
  Log log;
  Executor pool({.workers = 1, .on_unobserved = log.note("unobserved")});
  pool.submit(fail).then([](int) {}).then(nothing);
  pool.wait_idle();
  EXPECT_EQ(log.text(), "unobserved");
}

TEST(Then, CancellingItEndsItAtOnceAndLeavesItsSourceAlone) {
  Log log;
  Executor pool({.workers = 1});
  Hold hold(pool);
  const auto source = pool.submit([] { return 1; });
  const auto waiting = source.then([capture = on_destruction(log.note("freed"))](int) {});
  EXPECT_TRUE(waiting.cancel());
  EXPECT_EQ(waiting.state(), TaskState::cancelled);
  EXPECT_EQ(log.text(), "freed");
  const auto timed = source.then(pool, log.note("ran"), {.timeout = 1ms});
  await([&] { return timed.state() == TaskState::cancelled; });
  hold.release();
  EXPECT_THROW(timed.get(), Cancelled);
  EXPECT_EQ(source.get(), 1);
}

TEST(Then, CancellingItCancelsATaskThatItReturned) {
  Executor pool({.workers = 2});
  const Promise<int> inner(pool);
  const auto outer = pool.submit(nothing).then([&] { return inner.task(); });
  await([&] { return outer.state() == TaskState::running; });
  outer.cancel(CancelReason::user, "closed");
  EXPECT_EQ(error_of(outer), "cancelled (user): closed");
  EXPECT_EQ(why(inner.task()), "user: closed");
}

TEST(Then, ALongChainNeitherRunsNorEndsRecursively) {
  constexpr int links = many(300'000);
  Executor pool({.workers = 1, .stack_size = 512 << 10});
  for (const TaskState ending : {TaskState::succeeded, TaskState::failed, TaskState::cancelled}) {
    const Promise<int> start(pool);
    Task<int> last = start.task();
    for (int link = 0; link < links; ++link) last = last.then([](int value) { return value + 1; });
    pool.post([&] {
      if (ending == TaskState::succeeded) start.set_value(0);
      if (ending == TaskState::failed) start.set_error(std::make_exception_ptr(1));
      start.task().cancel();
    });
    last.wait();
    EXPECT_EQ(last.snapshot().state, ending);
    EXPECT_TRUE(ending != TaskState::succeeded || last.get() == links);
  }
}

TEST(Then, ACancellingShutdownEndsThoseThatHaveNotStarted) {
  Log log;
  Executor pool({.workers = 1});
  const auto running = pool.submit([](const CancelToken& token) { token.wait(); });
  const auto after = running.then(log.note("ran"));
  await([&] { return running.state() == TaskState::running; });
  pool.shutdown(Pending::cancel);
  EXPECT_EQ(why(after), "shutdown");
  EXPECT_EQ(log.text(), "");
}

TEST(Then, AGroupOwnsIt) {
  Executor pool({.workers = 1});
  const Promise<> promise(pool);
  CleanupGroup group;
  const auto task = promise.task().then(pool, nothing, {.group = &group});
  group.close_members(Pending::cancel);
  EXPECT_EQ(why(task), "group");
  EXPECT_TRUE(promise.set_value());
}

TEST(Finally, RunsWhateverTheEnding) {
  Executor pool({.workers = 1});
  const auto ending = [](Task<int>& task) { return task.snapshot().state; };
  EXPECT_EQ(pool.submit([] { return 1; }).finally(ending).get(), TaskState::succeeded);
  EXPECT_EQ(pool.submit(fail).finally(ending).get(), TaskState::failed);
  EXPECT_EQ(pool.submit(fail, {.timeout = 0s}).finally(ending).get(), TaskState::cancelled);
}

TEST(DispatcherSteps, RunInEveryWaitAndInPumpAndHoldNoWorker) {
  Executor pool({.workers = 1, .max_spares = 0});
  const Dispatcher here = Dispatcher::current();
  EXPECT_EQ(pool.submit(nothing).then(here, thread_id).get(), thread_id());

  const Event done;
  pool.submit(nothing).then(here, [&] { done.set(); });
  EXPECT_TRUE(done.wait());

  const auto pending = pool.submit(nothing).then(here, nothing);
  await([&] { return is_readable(descriptor_of(here)); });
  const auto other = pool.submit(nothing);
  await([&] { return other.state() == TaskState::succeeded; });
  EXPECT_EQ(here.pump(), 1);
  EXPECT_EQ(pending.state(), TaskState::succeeded);
}

TEST(DispatcherSteps, RunInAWaitInsideAReply) {
  Executor pool({.workers = 1});
  int inner = 0;
  pool.submit(nothing, [&](auto&) {
    inner = pool.submit(nothing).then(Dispatcher::current(), thread_id).get();
  });
  pool.wait_idle();
  EXPECT_EQ(inner, thread_id());
}

TEST(DispatcherSteps, AreCancelledIfTheThreadHasEndedOrEnds) {
  Executor pool({.workers = 1});
  const auto source = pool.submit(nothing);
  source.wait();
  std::optional<Dispatcher> gone;
  Task<void> queued;
  Thread([&] {
    gone = Dispatcher::current();
    queued = source.then(*gone, nothing);
  }).join();
  EXPECT_TRUE(mentions(why(queued), {"shutdown", "thread has ended"}));
  EXPECT_THROW(source.then(*gone, nothing).get(), Cancelled);
}

TEST(DispatcherSteps, AStallNamesTheTaskAndTheThread) {
  Log log;
  Executor pool(
      {.workers = 1, .stall_after = 1ms, .on_stall = [&, id = thread_id()](const Stall& stall) {
         EXPECT_EQ(stall.thread_id, id);
         EXPECT_TRUE(mentions(stall.message, {"a step of task 'paint'"}));
         log.add(stall.task);
       }});
  pool.submit(nothing).then(Dispatcher::current(), nothing, {.name = "paint"});
  EXPECT_EQ(log.await_words(1), "paint");
}

TEST(Cycles, AWaitForOnesOwnContinuationThrows) {
  Executor pool({.workers = 1});
  Task<void> after;
  Gate gate;
  const auto first = pool.submit([&] { gate.pass(), after.get(); }, {.name = "first"});
  after = first.then(pool, nothing, {.name = "second"}).then(nothing);
  gate.open();
  EXPECT_TRUE(mentions(error_of(after), {"deadlock", "'first'", "'second'"}));
}

TEST(Then, MovesAResultThatItsFunctionMustOwn) {
  using Box = std::unique_ptr<int>;
  Executor pool({.workers = 1});
  const auto box = pool.submit([] { return std::make_unique<int>(7); });
  EXPECT_EQ(box.then([](const Box& lent) { return *lent; }).get(), 7);
  const auto task = box.then([](Box owned) {
                         std::vector<Box> boxes;
                         boxes.push_back(std::move(owned));
                         return boxes;
                       })
                        .then([](std::vector<Box> boxes) { return std::move(boxes[0]); })
                        .then([](Box&& last, const CancelToken&) { return *last; });
  EXPECT_EQ(task.get(), 7);
  EXPECT_THROW(box.get(), std::logic_error);

  const auto text = pool.submit([] { return std::string("kept"); });
  EXPECT_EQ(text.then([](std::string&& copy) { return std::move(copy); }).get(), "kept");
  EXPECT_EQ(text.get(), "kept");
}

}  // namespace
}  // namespace spool::test
