#include "core/support.hpp"

namespace spool::test {
namespace {

TEST(Reply, GoesToTheThreadThatMadeTheExecutorWhoeverSubmits) {
  int thread = 0;
  Executor pool({.workers = 1});
  Thread([&] { pool.submit(nothing, [&](Task<void>&) { thread = thread_id(); }); }).join();
  pool.wait_idle();
  EXPECT_EQ(thread, thread_id());
}

TEST(Reply, GoesToReplyOn) {
  Executor pool({.workers = 1});
  const Thread other([&] {
    int thread = 0;
    pool.submit(nothing, [&](Task<void>&) { thread = thread_id(); },
                {.reply_on = Dispatcher::current()});
    EXPECT_EQ(Dispatcher::current().pump(Timeout::never()), 1);
    EXPECT_EQ(thread, thread_id());
  });
}

TEST(Reply, AWorkerPumpsItsOwnBetweenTasks) {
  for (const auto dispatch : {Dispatch::queued, Dispatch::synchronize}) {
    Executor other({.workers = 1});
    Executor pool({.workers = 1});
    const int worker = pool.submit(thread_id).get();
    const auto mailbox = pool.submit(Dispatcher::current).get();
    for (Executor* source : {&pool, &other}) {
      Count thread{0};
      source->submit(nothing, [&](Task<void>&) { thread = thread_id(); },
                     {.dispatch = dispatch, .reply_on = mailbox});
      source->wait_idle();
      EXPECT_EQ(thread, worker);
    }
  }
}

TEST(Reply, QueuedFreesTheWorkerAtOnce) {
  Log log;
  Executor pool({.workers = 1});
  pool.submit(log.note("a"), log.note("A"));
  pool.submit(log.note("b"), log.note("B")).wait();
  EXPECT_EQ(Dispatcher::current().pump(), 2);
  EXPECT_EQ(log.text(), "a b A B");
}

TEST(Reply, SynchronizeHoldsTheWorkerWithNoSpareUntilTheReplyReturns) {
  Log log;
  Executor pool({.workers = 1});
  const auto expect_held = [&] {
    await_stillness(5ms);
    EXPECT_EQ(pool.stats().running, 1);
    EXPECT_EQ(pool.stats().blocked, 0);
    EXPECT_EQ(pool.stats().queued, 1);
  };
  const auto reply = [&](Task<void>&) {
    expect_held();
    log.add("reply");
  };
  const auto task = pool.submit(nothing, reply, {.dispatch = Dispatch::synchronize});
  pool.post(log.note("next"));
  await([&] { return task.state() == TaskState::succeeded; });
  expect_held();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "reply next");
}

TEST(Reply, SynchronizeBoundsTheUndeliveredResults) {
  Count undelivered{0};
  int most = 0;
  Executor pool({.workers = 3});
  for (int i = 0; i < 300; ++i) {
    pool.submit(counting(undelivered), [&](Task<void>&) { most = std::max(most, undelivered--); },
                {.dispatch = Dispatch::synchronize});
  }
  await(undelivered, 3);
  pool.wait_idle();
  EXPECT_EQ(most, 3);
}

TEST(Reply, WorkerRepliesRunOnAWorkerEvenForACancelledTask) {
  Count on_worker{0};
  Executor pool({.workers = 1});
  const int worker = pool.submit(thread_id).get();
  const auto reply = [&](Task<void>&) { on_worker += thread_id() == worker ? 1 : 0; };
  Hold hold(pool);
  pool.submit(nothing, reply, {.dispatch = Dispatch::worker});
  pool.submit(nothing, reply, {.dispatch = Dispatch::worker}).cancel();
  const auto last = pool.submit(nothing, reply, {.dispatch = Dispatch::worker});
  const Thread releaser([&] {
    last.wait();
    hold.release();
  });
  pool.shutdown(Pending::cancel);
  EXPECT_EQ(on_worker, 3);
}

TEST(Reply, IsSkippedOnceItsOwnerHasGone) {
  for (const auto dispatch : {Dispatch::queued, Dispatch::synchronize, Dispatch::worker}) {
    Log log;
    auto owner = std::make_shared<int>();
    Executor pool({.workers = 1});
    Hold hold(pool);
    const auto task = pool.submit(
        log.note("body"), [&, c = on_destruction(log.note("freed"))](auto&) { log.add("reply"); },
        {.dispatch = dispatch, .reply_while = owner});
    owner.reset();
    hold.release();
    pool.wait_idle();
    EXPECT_EQ(log.text(), "body freed");
  }
}

TEST(Reply, KeepsItsOwnerAliveWhileItRuns) {
  Log log;
  std::shared_ptr<int> owner(new int, [&](const int* value) {
    delete value;
    log.add("gone");
  });
  Executor pool({.workers = 1});
  const auto reply = [&](Task<void>&) {
    owner.reset();
    log.add("reply");
  };
  pool.submit(nothing, reply, {.reply_while = owner});
  pool.wait_idle();
  EXPECT_EQ(log.text(), "reply gone");
}

TEST(Reply, IsDroppedWhenItsThreadHasEndedAndHoldsNothingUp) {
  for (const auto dispatch : {Dispatch::queued, Dispatch::synchronize}) {
    Log log;
    std::optional<Dispatcher> gone;
    Executor pool({.workers = 1});
    const auto submit = [&] {
      return pool.submit(nothing,
                         [&, c = on_destruction(log.note("freed"))](auto&) { log.add("reply"); },
                         {.dispatch = dispatch, .reply_on = gone});
    };
    Thread([&] {
      gone = Dispatcher::current();
      const auto task = submit();
      await([&] { return task.state() == TaskState::succeeded; });
    }).join();
    submit();
    pool.wait_idle();
    EXPECT_EQ(log.text(), "freed freed");
    EXPECT_FALSE(gone->post(nothing));
  }
}

TEST(Dispatcher, PumpRunsWhatIsPresentInOrderAndCountsIt) {
  Log log;
  const Dispatcher here = Dispatcher::current();
  Executor pool({.workers = 1});
  EXPECT_EQ(here.pump(), 0);
  here.post([&] {
    log.add("first");
    here.post(log.note("later"));
  });
  pool.submit(nothing, log.note("second")).wait();
  const auto held = pool.submit(nothing, log.note("third"), {.dispatch = Dispatch::synchronize});
  Thread([&] { held.wait(); }).join();
  here.post([&, word = std::make_unique<std::string>("fourth")] { log.add(*word); });
  EXPECT_EQ(here.pump(), 4);
  EXPECT_EQ(log.text(), "first second third fourth");
  EXPECT_EQ(here.pump(), 1);
}

TEST(Dispatcher, PumpWaitsForAFirstReply) {
  const Dispatcher here = Dispatcher::current();
  const auto start = Clock::now();
  EXPECT_EQ(here.pump(5ms), 0);
  EXPECT_GE(Clock::now() - start, 5ms);
  const Thread poster = once_blocked([&] { here.post(nothing); });
  EXPECT_EQ(here.pump(1h), 1);
}

TEST(Dispatcher, OnlyItsOwnThreadMayPump) {
  const Dispatcher here = Dispatcher::current();
  EXPECT_TRUE(here.is_current());
  EXPECT_TRUE(here == Dispatcher::current());
  Thread([&] {
    EXPECT_FALSE(here.is_current());
    EXPECT_THROW(here.pump(), std::logic_error);
  }).join();
}

TEST(Dispatcher, AReplyMayPumpAsAModalDialogWould) {
  Log log;
  Executor pool({.workers = 1});
  pool.submit(nothing, [&](Task<void>&) {
    log.add("open");
    EXPECT_EQ(Dispatcher::current().pump(), 2);
    log.add("close");
  });
  pool.submit(nothing, log.note("a"));
  pool.submit(nothing, log.note("b")).wait();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "open a b close");
}

TEST(Dispatcher, ItsDescriptorIsReadableExactlyWhileThereIsSomethingToPump) {
  Thread([] {
    const Dispatcher here = Dispatcher::current();
    here.post([&] { here.post(nothing); });
    const int fd = descriptor_of(here);
    EXPECT_TRUE(is_readable(fd));
    here.pump();
    EXPECT_TRUE(is_readable(fd));
    here.pump();
    EXPECT_FALSE(is_readable(fd));

    Executor pool({.workers = 1});
    pool.submit(nothing, ignore_reply);
    await([&] { return is_readable(fd); });
    pool.wait_idle();
    EXPECT_FALSE(is_readable(fd));
  }).join();
}

TEST(Dispatcher, OnReadyIsCalledOnceForEachBatch) {
  Thread([] {
    Count calls{0};
    const Dispatcher here = Dispatcher::current();
    here.post(nothing);
    here.on_ready(counting(calls));
    here.post(nothing);
    EXPECT_EQ(calls, 1);
    here.pump();
    here.post([&] { here.post(nothing); });
    EXPECT_EQ(calls, 2);
    here.pump();
    EXPECT_EQ(calls, 3);
    here.pump();
    here.on_ready({});
    here.post(nothing);
    EXPECT_EQ(calls, 3);
  }).join();
}

TEST(Dispatcher, RemovingOnReadyWaitsForACallOnAnotherThread) {
  Gate gate;
  Log log;
  const Dispatcher here = Dispatcher::current();
  here.on_ready([&] {
    gate.pass();
    log.add("returned");
  });
  const Thread poster([&] { here.post(nothing); });
  gate.await_arrivals();
  const Thread opener = once_blocked([&] { gate.open(); });
  here.on_ready({});
  EXPECT_EQ(log.text(), "returned");
  here.pump();
}

TEST(Dispatcher, ALoopThatOnlyPumpsWhenToldMissesNoReply) {
  for (const bool by_descriptor : {false, true}) {
    Thread([&] {
      Count replies{0};
      std::atomic<bool> told{false};
      const Dispatcher here = Dispatcher::current();
      Executor pool({.workers = 2});
      if (!by_descriptor) here.on_ready([&] { told = true; });
      for (int i = 0; i < 1000; ++i) {
        pool.submit(nothing, counting(replies),
                    {.dispatch = i % 5 == 0 ? Dispatch::synchronize : Dispatch::queued});
      }
      while (replies < 1000) {
        await([&] {
          return by_descriptor ? is_readable(descriptor_of(here)) : told.exchange(false);
        });
        here.pump();
      }
      here.on_ready({});
      EXPECT_TRUE(pool.wait_idle());
    }).join();
  }
}

}  // namespace
}  // namespace spool::test
