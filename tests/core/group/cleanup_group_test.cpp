#include "core/support.hpp"

namespace spool::test {
namespace {

class Groups : public testing::Test {
 protected:
  Log log;
  Executor pool{{.workers = 1}};
  CleanupGroup group;
  Environment environment{
      .executor = pool, .group = &group, .on_group_cancel = [this, closer = thread_id()] {
        log.add(thread_id() == closer ? "told" : "told-elsewhere");
      }};
};

TEST_F(Groups, ClosingWithRunFinishesQueuedWorkAndDisarmsTheRest) {
  const Semaphore semaphore;
  const Work work(environment, log.note("work"));
  const Wait wait(environment, log.note("wait"));
  const Timer timer(environment, log.note("timer"));
  Hold hold(pool);
  work.submit();
  pool.submit(log.note("task"), log.note("reply"), {.group = &group});
  wait.arm(semaphore);
  timer.arm(1h);
  const Thread releaser = once_blocked([&] { hold.release(); });
  group.close_members(Pending::run);
  EXPECT_EQ(log.text(), "work task reply");
  semaphore.release();
  EXPECT_EQ(drain(semaphore), 1);
  EXPECT_FALSE(work.submit());
  EXPECT_FALSE(wait.arm(semaphore));
  EXPECT_FALSE(timer.arm(0s));
}

TEST_F(Groups, ClosingWithCancelRunsNoBodyAndDoesNotWaitForOutsiders) {
  const Hold outsider(pool);
  const auto task = pool.submit(log.note("task"), {.group = &group});
  const Work work(environment, log.note("work"));
  const Timer timer(environment, log.note("timer"));
  const Wait wait(environment, log.note("wait"));
  group.close_members(Pending::cancel);
  EXPECT_EQ(log.text(), "told told told told");
  EXPECT_EQ(task.state(), TaskState::cancelled);
  EXPECT_EQ(why(task), "group");
  group.close_members(Pending::cancel);
  EXPECT_EQ(log.text(), "told told told told");
}

TEST_F(Groups, ARunningMemberIsToldAfterItReturns) {
  Gate gate;
  const Work work(environment, [&] {
    gate.pass();
    log.add("returned");
  });
  work.submit();
  work.submit();
  gate.await_arrivals();
  const Thread opener([&] {
    await([&] { return pool.stats().queued == 0; });
    gate.open();
  });
  group.close_members(Pending::cancel);
  EXPECT_EQ(log.text(), "returned told");
}

TEST_F(Groups, ARunningTaskIsAskedAndWaitedForWithItsReply) {
  pool.submit(
      [&](const CancelToken& token) {
        log.add("started");
        token.wait();
        log.add(why(token));
      },
      log.note("reply"), {.group = &group});
  log.await_words(1);
  group.close_members(Pending::cancel);
  EXPECT_EQ(log.text(), "started group reply");
}

TEST_F(Groups, MembersThatHaveAlreadyEndedAreNotTold) {
  Work(environment, nothing).submit();
  pool.submit(nothing, ignore_reply, {.group = &group});
  pool.wait_idle();
  group.close_members(Pending::cancel);
  EXPECT_EQ(log.text(), "");
}

TEST_F(Groups, WaitForTheCallbackOfAMemberThatClosedItself) {
  Gate gate;
  const Work work(environment, [&] {
    gate.pass();
    log.add("returned");
  });
  work.submit();
  gate.await_arrivals();
  work.close();
  const Thread opener = once_blocked([&] { gate.open(); });
  group.close_members();
  EXPECT_EQ(log.text(), "returned");
}

TEST_F(Groups, AResultThatNobodyHoldsIsDestroyedBeforeTheCloseOrWaitIdleReturns) {
  for (const std::string call : {"wait_idle", "close", "close after a reply"}) {
    Gate gate;
    Count destroyed{0};
    const auto body = [&] {
      return on_destruction([&] {
        gate.pass();
        ++destroyed;
      });
    };
    Hold hold(pool);
    if (call == "close after a reply") {
      pool.submit(body, ignore_reply, {.dispatch = Dispatch::worker, .group = &group});
    } else {
      pool.submit(body, {.group = &group});
    }
    hold.release();
    gate.await_arrivals();
    {
      const Thread opener = once_blocked([&] { gate.open(); });
      call == "wait_idle" ? void(pool.wait_idle()) : group.close_members();
      EXPECT_EQ(destroyed, 1) << call;
    }
    await(destroyed, 1);
  }
}

TEST_F(Groups, CanBeUsedAgain) {
  group.close_members(Pending::cancel);
  const Work work(environment, log.note("work"));
  EXPECT_TRUE(work.submit());
  pool.submit([&](const CancelToken& token) { log.add(why(token)); }, {.group = &group});
  group.close_members(Pending::run);
  EXPECT_EQ(log.text(), "work none");
}

TEST_F(Groups, CoverMembersThatJoinDuringTheClose) {
  Count runs{0};
  std::function<void()> step = [&] {
    if (++runs < 100) pool.submit(step, {.group = &group});
  };
  pool.submit(step, {.group = &group});
  group.close_members(Pending::run);
  EXPECT_EQ(runs, 100);

  std::function<void()> endless = [&] { pool.submit(endless, {.group = &group}); };
  endless();
  group.close_members(Pending::cancel);
  EXPECT_TRUE(pool.wait_idle());
}

TEST_F(Groups, SpanExecutors) {
  Executor other({.workers = 1});
  Hold hold(other);
  other.submit(log.note("other"), {.group = &group});
  pool.submit([&] { hold.release(); }, {.group = &group});
  group.close_members();
  EXPECT_EQ(log.text(), "other");
}

TEST_F(Groups, TheDestructorCancelsAndWhatJoinsLaterIsCancelledAtOnce) {
  const Hold hold(pool);
  std::optional<CleanupGroup> owned(std::in_place);
  const TaskOptions options{.group = &*owned};
  environment.group = &*owned;
  const Work work(environment, log.note("work"));
  work.submit();
  const auto task = pool.submit(log.note("task"), options);
  owned.reset();
  EXPECT_EQ(why(task), "group");
  EXPECT_EQ(log.text(), "told told");
  EXPECT_EQ(why(pool.submit(log.note("late"), options)), "group");
  EXPECT_FALSE(Work(environment, log.note("late")).submit());
}

TEST_F(Groups, CancelNeitherBlocksNorPumps) {
  Gate gate;
  const Semaphore semaphore;
  const Work work(environment, log.note("work"));
  const Wait wait(environment, log.note("wait"));
  const auto running = pool.submit([&] { gate.pass(); }, {.group = &group});
  gate.await_arrivals();
  const auto waiting =
      pool.submit(nothing, log.note("reply"), {.dispatch = Dispatch::synchronize, .group = &group});
  work.submit();
  wait.arm(semaphore);
  group.cancel();
  EXPECT_EQ(why(running), "group");
  EXPECT_EQ(waiting.state(), TaskState::cancelled);
  EXPECT_FALSE(wait.disarm());
  EXPECT_EQ(log.text(), "");
  gate.open();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "reply");
}

TEST_F(Groups, AMemberMayCloseItsOwnGroup) {
  const auto close = [&](auto&&...) {
    group.close_members(Pending::run);
    log.add("closed");
  };
  pool.submit(close, {.group = &group});
  pool.wait_idle();
  for (const auto dispatch : {Dispatch::queued, Dispatch::synchronize, Dispatch::worker}) {
    pool.submit(nothing, close, {.dispatch = dispatch, .group = &group});
    pool.wait_idle();
  }
  const Work work(environment, close);
  work.submit();
  pool.wait_idle();
  EXPECT_EQ(log.text(), "closed closed closed closed closed");
}

TEST_F(Groups, TheDestructorOfAMembersResultMayCloseTheGroup) {
  const auto body = [&] {
    return on_destruction([&] {
      group.close_members(Pending::run);
      log.add("closed");
    });
  };
  pool.submit(body, {.group = &group});
  pool.wait_idle();
  pool.submit(body, ignore_reply, {.group = &group});
  pool.wait_idle();
  EXPECT_EQ(log.text(), "closed closed");
}

TEST_F(Groups, TwoMembersMayCloseItAtOnce) {
  Gate gate;
  Executor two({.workers = 2});
  const auto close = [&] {
    gate.pass();
    message_of<DeadlockError>([&] { group.close_members(); });
    log.add("back");
  };
  two.submit(close, {.group = &group});
  two.submit(close, {.group = &group});
  gate.await_arrivals(2);
  gate.open();
  EXPECT_EQ(log.await_words(2), "back back");
}

TEST_F(Groups, ClosingInsideAReplyRunsTheMembersReplies) {
  pool.submit(nothing, [&](Task<void>&) {
    group.close_members();
    log.add("closed");
  });
  for (const auto dispatch : {Dispatch::synchronize, Dispatch::queued}) {
    pool.submit(nothing, log.note("reply"), {.dispatch = dispatch, .group = &group});
  }
  pool.wait_idle();
  EXPECT_EQ(log.text(), "reply reply closed");
}

TEST_F(Groups, ACloseOnAnotherThreadOutlastsTheMembersPosts) {
  const Dispatcher ui = Dispatcher::current();
  std::string expected;
  for (const bool inside_a_post : {false, true}) {
    for (const Pending pending : {Pending::run, Pending::cancel}) {
      const auto close_elsewhere = [&] {
        pool.submit([&] { ui.post(log.note("post")); }, {.group = &group}).wait();
        pool.submit([&] { group.close_members(pending), log.add("closed"); }).get();
      };
      inside_a_post ? void((ui.post(close_elsewhere), ui.pump())) : close_elsewhere();
      expected += expected.empty() ? "post closed" : " post closed";
      EXPECT_EQ(log.text(), expected);
    }
  }
}

TEST_F(Groups, AMemberThatGoesOnAfterACloseInsideItsWaitIsReported) {
  for (const bool pumps : {false, true}) {
    const Dispatcher ui = Dispatcher::current();
    const Event closed;
    const auto close = [&] { group.close_members(Pending::cancel), closed.set(); };
    const auto reply = [&](Task<void>&) {
      pool.submit(nothing).then(ui, close);
      while (pumps && !closed.wait(0s)) ui.pump(Timeout::never());
      closed.wait();
    };
    testing::internal::CaptureStderr();
    pool.submit(nothing, reply, {.group = &group});
    pool.wait_idle();
    EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), {"a group was closed inside"}));
  }
}

TEST_F(Groups, ACloseDoesNotWaitForAPostWhoseThreadHasEnded) {
  Thread([&] {
    const Dispatcher there = Dispatcher::current();
    pool.submit([&] { there.post(log.note("post")); }, {.group = &group}).wait();
  }).join();
  group.close_members();
  EXPECT_EQ(log.text(), "");
}

TEST_F(Groups, EveryThreadThatClosesWaitsAndEachMemberIsToldOnce) {
  Gate gate;
  Count told{0};
  Count returned{0};
  environment.on_group_cancel = counting(told);
  const Work work(environment, [&] {
    gate.pass();
    ++returned;
  });
  work.submit();
  gate.await_arrivals();
  {
    const auto close = [&] {
      group.close_members(Pending::cancel);
      EXPECT_EQ(returned, 1);
    };
    const Thread closers[] = {Thread(close), Thread(close)};
    for (const Thread& closer : closers) closer.await_blocked();
    gate.open();
  }
  EXPECT_EQ(told, 1);
}

TEST_F(Groups, OnGroupCancelMayThrowAndMayCallBackIn) {
  const ErrorsTo capture(log);
  environment.on_group_cancel = [&] {
    group.cancel();
    throw std::runtime_error("thrown");
  };
  const Work first(environment, nothing);
  const Work second(environment, nothing);
  group.close_members(Pending::cancel);
  EXPECT_EQ(log.text(), "thrown thrown");
}

TEST(GroupCancel, SkipsAMemberThatIsClosedOrDestroyedBeforeItsLastCallbackReturns) {
  for (const bool destroy : {true, false}) {
    Log log;
    Gate gate;
    Executor pool({.workers = 1});
    CleanupGroup group;
    std::optional<Work> work;
    work.emplace(Environment{pool, &group, Priority::normal, log.note("own")}, [&] {
      gate.pass();
      destroy ? work.reset() : work->close();
    });
    const Work other({pool, &group, Priority::normal, log.note("other")}, nothing);
    work->submit();
    gate.await_arrivals();
    const Thread opener = once_blocked([&] { gate.open(); });
    group.close_members(Pending::cancel);
    EXPECT_EQ(log.text(), "other");
  }
}

TEST(GroupCancel, StillRunsForAMemberWhoseHandleGoesAfterTheGroupHasEndedIt) {
  Log log;
  Executor pool({.workers = 1});
  CleanupGroup group;
  std::optional<Work> second;
  const Work first({pool, &group, Priority::normal, [&] { second.reset(); }}, nothing);
  second.emplace(Environment{pool, &group, Priority::normal, log.note("second")}, nothing);
  group.close_members(Pending::cancel);
  EXPECT_EQ(log.text(), "second");
}

}  // namespace
}  // namespace spool::test
