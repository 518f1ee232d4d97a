// An await or a when_all of a chain outlasts every body in it.

#include "compose/support.hpp"

namespace spool::test {
namespace {

/// A body that is running once `gate` has an arrival, and ends when that opens.
auto held_at(Gate& gate) {
  return [&gate](const CancelToken& token) {
    gate.pass();
    return why(token);
  };
}

/// Returns once the coroutines that were queued before have suspended. One worker must be free.
void let_steps_run(Executor& pool) { pool.submit(nothing).wait(); }

TEST(Chain, ACancelledAwaitCancelsAndOutlastsEveryLink) {
  // None of spool's own holds on a link may count as somebody's handle.
  for (const TaskOptions& options : {TaskOptions(), TaskOptions{.timeout = 1h}}) {
    Log log;
    Gate gate;
    Executor pool({.workers = 2});
    const auto task = pool.spawn([&]() -> Coroutine<> {
      const auto frame = on_destruction(log.note("frame"));
      const auto first = [&](const CancelToken& token) { log.add(held_at(gate)(token)); };
      const auto skipped = log.note("ran");
      co_await pool.submit(first, options).then(skipped, options).then(skipped);
    });
    gate.await_arrivals();
    let_steps_run(pool);
    task.cancel(CancelReason::timeout);
    let_steps_run(pool);
    EXPECT_FALSE(task.wait(0s));
    gate.open();
    EXPECT_EQ(error_of(task), "cancelled (timeout)");
    EXPECT_EQ(log.text(), "timeout frame");
  }
}

TEST(Chain, AFinallyRunsAfterEveryLinkHoweverTheChainIsCancelled) {
  enum { by_await, by_join, by_shutdown };
  for (const int way : {by_await, by_join, by_shutdown}) {
    for (const bool ends_in_finally : {false, true}) {
      Log log;
      Gate gate;
      CancelToken first_token;
      Executor pool({.workers = 2});
      auto chain = pool.submit([&](const CancelToken& token) {
                         first_token = token, gate.pass(), log.add("first");
                       })
                       .then(log.note("skipped"))
                       .finally(log.note("inner"))
                       .finally(log.note("outer"));
      if (!ends_in_finally) chain = std::move(chain).then(log.note("skipped"));
      gate.await_arrivals();
      const Thread opener([&] { first_token.wait(), gate.open(); });
      if (way == by_shutdown) {
        pool.shutdown(Pending::cancel);
      } else if (way == by_join) {
        EXPECT_EQ(error_of(when_all(chain, pool.submit(fail))), "planned");
      } else {
        const auto task = pool.spawn([&]() -> Coroutine<> { co_await chain; });
        let_steps_run(pool);
        task.cancel();
        task.wait();
      }
      EXPECT_EQ(log.text(), "first inner outer") << way << ends_in_finally;
    }
  }
}

TEST(Chain, AFinallyLeavesASharedSourceAlone) {
  Log log;
  Gate gate;
  Executor pool({.workers = 2});
  const auto shared = pool.submit(held_at(gate));
  const Promise<> unshared(pool);
  const Promise<> promise(pool);
  const auto promised = promise.task();
  const auto all =
      when_all(shared.finally(log.note("task")), unshared.task().finally(log.note("promise")),
               promised.finally(log.note("skipped")));
  gate.await_arrivals();
  all.cancel();
  EXPECT_EQ(log.await_words(1), "promise");
  gate.open();
  all.wait();
  EXPECT_EQ(log.text(), "promise task");
  EXPECT_EQ(shared.get(), "none");
  EXPECT_TRUE(promise.set_value());
}

TEST(Chain, ACancelledAwaitOfWhenAnyCancelsAndOutlastsItsInputs) {
  Log log;
  Gate gate;
  Executor pool({.workers = 3});
  const Promise<> promise(pool);
  const auto task = pool.spawn([&]() -> Coroutine<> {
    const auto frame = on_destruction(log.note("frame"));
    const auto body = [&](const CancelToken& token) { log.add(held_at(gate)(token)); };
    const auto plain = pool.submit(body);
    const auto chain = pool.submit(body).then(nothing);
    co_await when_any(plain, chain, promise.task());
  });
  gate.await_arrivals(2);
  let_steps_run(pool);
  task.cancel(CancelReason::timeout);
  let_steps_run(pool);
  EXPECT_FALSE(task.wait(0s));
  gate.open();
  EXPECT_EQ(error_of(task), "cancelled (timeout)");
  EXPECT_EQ(log.text(), "timeout timeout frame");
  EXPECT_TRUE(promise.set_value());
}

TEST(Chain, AnOwnerWhoseLastStepIsAChildClosesItsGroupQuietly) {
  Log errors;
  const ErrorsTo errors_to(errors);
  Gate gate;
  Executor pool({.workers = 2});
  auto group = std::make_shared<CleanupGroup>();
  const auto child = [&]() -> Coroutine<> {
    gate.pass();
    co_return;
  };
  const auto task = pool.spawn(when_all(child(), pool.submit(nothing)),
                               {.reply_while = group, .group = group.get()});
  gate.await_arrivals();
  let_steps_run(pool);
  group.reset();
  gate.open();
  EXPECT_THROW(task.get(), Cancelled);
  EXPECT_EQ(errors.text(), "");
}

TEST(Chain, AFailedWhenAllCancelsAndOutlastsEveryLink) {
  Log log;
  Gate gate;
  Executor pool({.workers = 2});
  const auto chain = pool.submit([&](const CancelToken& token) { log.add(held_at(gate)(token)); })
                         .then(log.note("ran"));
  gate.await_arrivals();
  const auto all = when_all(chain, pool.submit(fail));
  let_steps_run(pool);
  EXPECT_EQ(chain.state(), TaskState::cancelled);
  EXPECT_FALSE(all.wait(0s));
  gate.open();
  EXPECT_EQ(error_of(all), "planned");
  EXPECT_TRUE(mentions(log.text(), {"superseded"}));
}

TEST(Chain, ALinkThatManyOthersFollowIsCancelledWithThemAll) {
  Log log;
  Gate gate;
  Executor pool({.workers = 1});
  auto first = pool.submit([&](const CancelToken& token) { log.add(held_at(gate)(token)); });
  std::vector<Task<void>> branches(100);
  for (Task<void>& branch : branches) branch = first.then(nothing);
  first = {};
  gate.await_arrivals();
  const auto all = when_all(branches);
  all.cancel();
  gate.open();
  EXPECT_THROW(all.get(), Cancelled);
  EXPECT_EQ(log.text(), "user");
}

TEST(Chain, ALinkThatAnotherHoldsIsOnlyWaitedFor) {
  Gate gate;
  Executor pool({.workers = 3});
  const auto shared = pool.submit(held_at(gate));
  std::string replied;
  const auto reply = [&](Task<std::string>& task) { replied = task.get(); };
  const auto all =
      when_all(shared.then(ignore_reply), pool.submit(held_at(gate), reply).then(ignore_reply));
  gate.await_arrivals(2);
  all.cancel();
  EXPECT_FALSE(all.wait(0s));
  gate.open();
  EXPECT_THROW(all.get(), Cancelled);
  pool.wait_idle();
  EXPECT_EQ(shared.get(), "none");
  EXPECT_EQ(replied, "none");
}

TEST(Chain, ThatWasCancelledBeforeIsStillWaitedFor) {
  for (const bool shielded : {false, true}) {
    Log log;
    Gate gate;
    Executor pool({.workers = 2});
    const auto last =
        pool.submit([&](const CancelToken& token) { log.add(held_at(gate)(token)); }).then(nothing);
    gate.await_arrivals();
    last.cancel();
    const auto task = pool.spawn([&]() -> Coroutine<> {
      if (shielded) co_return co_await shield(last);
      co_return co_await last;
    });
    let_steps_run(pool);
    EXPECT_FALSE(task.wait(0s));
    gate.open();
    EXPECT_THROW(task.get(), Cancelled);
    EXPECT_EQ(log.text(), shielded ? "none" : "user");
  }
}

/// A first link that is running once `gate` has an arrival, and ends only if it is cancelled.
auto until_cancelled(Gate& gate, Log& log) {
  gate.open();
  return [&](const CancelToken& token) { gate.pass(), token.wait(), log.add("first"); };
}

TEST(Chain, EveryWayToWaitStopsAndOutlastsTheLinksBeforeACancelledOne) {
  enum { by_get, by_polling, by_until, by_wait, by_when_any, by_finally };
  for (const int way : {by_get, by_polling, by_until, by_wait, by_when_any, by_finally}) {
    Log log;
    Gate gate;
    Executor pool({.workers = 1});
    const Promise<> never(pool);
    const auto chain = pool.submit(until_cancelled(gate, log)).then(nothing).then(nothing);
    gate.await_arrivals();
    chain.cancel();
    EXPECT_EQ(chain.state(), TaskState::cancelled);
    if (way == by_get) {
      EXPECT_THROW(chain.get(), Cancelled);
    } else if (way == by_polling) {
      await([&] { return chain.wait(0s); });
    } else if (way == by_until) {
      pool.spawn([&]() -> Coroutine<> { co_await until(chain); }).get();
    } else if (way == by_wait) {
      const Event called;
      const Wait wait(pool, [&](WaitResult) { called.set(); });
      wait.arm(chain);
      called.wait();
    } else if (way == by_when_any) {
      EXPECT_EQ(when_any(never.task(), chain).get(), 1U);
    } else {
      EXPECT_EQ(chain.finally([&](auto&) { return log.text(); }).get(), "first");
    }
    EXPECT_EQ(log.text(), "first") << way;
    never.set_value();
  }
}

TEST(Chain, AWaiterThatIsInsideAnEarlierLinkStillHasItCancelled) {
  for (const bool on_worker : {false, true}) {
    Log log;
    Gate gate;
    Executor pool({.workers = 1, .max_spares = 0});
    const auto wait_for_chain = [&] {
      const auto first = until_cancelled(gate, log);
      auto chain =
          on_worker ? pool.submit(first) : pool.submit(nothing).then(Dispatcher::current(), first);
      chain = std::move(chain).then(nothing).then(nothing);
      const Thread canceller([&] { gate.await_arrivals(), chain.cancel(); });
      EXPECT_THROW(chain.get(), Cancelled);
    };
    on_worker ? pool.submit(wait_for_chain).get() : wait_for_chain();
    EXPECT_EQ(log.text(), "first");
  }
}

TEST(Chain, AWaitThatIsDisarmedLeavesTheChainAloneAndNothingBehind) {
  Count calls{0};
  Executor pool({.workers = 1});
  const Promise<> start(pool);
  const auto chain = start.task().then([] { return 7; });
  const Wait wait(pool, counting(calls));
  const int queued = pool.stats().queued;
  for (int round = 0; round < 3; ++round) wait.arm(chain);
  EXPECT_TRUE(wait.disarm());
  EXPECT_EQ(pool.stats().queued, queued);
  wait.arm(chain);
  start.set_value();
  pool.wait_idle();
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(chain.get(), 7);
}

TEST(Chain, EveryWaitForALongOneTakesLinearTime) {
  enum { by_wait, by_until, by_close };
  for (const int way : {by_wait, by_until, by_close}) {
    Executor pool({.workers = 1});
    CleanupGroup group;
    const Promise<> start(pool);
    Task<void> last = start.task();
    for (int link = 0; link < many(100'000); ++link) last = last.then(nothing);
    last = last.then(nothing, {.group = &group});
    last.cancel();
    if (way == by_wait) last.wait();
    if (way == by_until) pool.spawn([&]() -> Coroutine<> { co_await until(last); }).get();
    if (way == by_close) group.close_members(Pending::cancel);
    EXPECT_EQ(pool.stats().cancelled, many(100'000) + 1) << way;
    start.set_value();
  }
}

TEST(Chain, ATimedWaitForEarlierLinksTimesOut) {
  Gate gate;
  Executor pool({.workers = 2});
  const auto chain = pool.submit(held_at(gate)).then(ignore_reply);
  gate.await_arrivals();
  chain.cancel();
  EXPECT_FALSE(chain.wait(1ms));
  const auto timed = [&]() -> Coroutine<WaitResult> { co_return co_await until(chain, 1ms); };
  EXPECT_EQ(pool.spawn(timed).get(), WaitResult::timed_out);
  gate.open();
}

TEST(ChainInGroup, ACloseWaitsForContinuationsOfMembersAndOfTheirJoins) {
  Log log;
  Executor pool({.workers = 1});
  Executor other({.workers = 1});
  CleanupGroup group;
  Hold hold(other);
  const auto member = pool.submit(nothing, {.group = &group});
  member.wait();
  member.then(other, log.note("then")).then(log.note("then"));
  when_all(member, member).then(other, log.note("then"));
  const Thread releaser = once_blocked([&] { hold.release(); });
  group.close_members();
  EXPECT_EQ(log.text(), "then then then");
}

TEST(ChainInGroup, AJoinPassesOnTheGroupOfAnyOneInput) {
  Executor pool({.workers = 1});
  const Dispatcher ui = Dispatcher::current();
  const Promise<> stop(pool);
  CleanupGroup earlier;
  const auto closed = pool.submit(nothing, {.group = &earlier});
  earlier.close_members();
  CleanupGroup group;
  const auto member = pool.submit(nothing, {.group = &group});
  const auto all = when_all(std::vector{closed, member, pool.submit(nothing)}).then(ui, nothing);
  const auto any = when_any(stop.task(), member).then(ui, ignore_reply);
  group.close_members(Pending::cancel);
  EXPECT_EQ(why(all), "group");
  EXPECT_EQ(why(any), "group");
  stop.set_value();
}

TEST(ChainInGroup, ACancellingCloseSkipsAFinallyThatItCannotWaitFor) {
  enum { follows, through_a_join, on_its_strand };
  for (const int way : {follows, through_a_join, on_its_strand}) {
    Log log;
    Executor pool({.workers = 2});
    const Strand strand(pool);
    CleanupGroup group;
    const Promise<> start(pool);
    const auto close = [&] { group.close_members(Pending::cancel); };
    const auto closer = way == on_its_strand ? start.task().then(strand, close)
                                             : start.task().then(close, {.group = &group});
    const Promise<> member(pool, {.group = &group});
    const auto source = way == follows          ? closer
                        : way == through_a_join ? when_all(std::vector{closer, member.task()})
                                                : member.task();
    source.finally(strand, log.note("first")).finally(strand, log.note("second"));
    start.set_value();
    pool.wait_idle();
    EXPECT_EQ(log.text(), "") << way;
  }
}

TEST(ChainInGroup, ACloseThatCannotWaitForAMemberWaitsForWhatThatAwaits) {
  Log log;
  Gate gate;
  Executor pool({.workers = 2});
  const Strand strand(pool);
  CleanupGroup group;
  strand.spawn(
      [&]() -> Coroutine<> {
        const auto awaited = pool.submit([&] { gate.pass(), log.add("awaited"); });
        co_await awaited;
      },
      {.group = &group});
  gate.await_arrivals();
  strand
      .submit([&] {
        const Thread opener = once_blocked([&] { gate.open(); });
        EXPECT_THROW(group.close_members(Pending::cancel), DeadlockError);
        log.add("closed");
      })
      .get();
  EXPECT_EQ(log.text(), "awaited closed");
}

TEST(ChainInGroup, TheDestructorCancelsAThenAndRunsAFinally) {
  Log log;
  Gate gate;
  Executor pool({.workers = 2});
  Task<void> member;
  {
    const CleanupGroup group;
    member = pool.submit(until_cancelled(gate, log), {.group = &group});
    member.then(log.note("then")).finally(log.note("finally"));
    gate.await_arrivals();
  }
  EXPECT_EQ(log.text(), "first finally");
  EXPECT_EQ(member.then([] { return 7; }).get(), 7);
}

TEST(ChainInGroup, ACloseStopsAndOutlastsTheLinksBeforeAMember) {
  enum { by_close, by_group_cancel, by_handle, by_middle };
  for (const int way : {by_close, by_group_cancel, by_handle, by_middle}) {
    Log log;
    Gate gate;
    Executor pool({.workers = 2});
    CleanupGroup group;
    auto middle = pool.submit(until_cancelled(gate, log)).then(nothing);
    const auto last = middle.then(nothing, {.group = &group});
    gate.await_arrivals();
    if (way == by_middle) middle.cancel();
    middle = {};
    if (way == by_handle) last.cancel();
    if (way == by_group_cancel) group.cancel();
    group.close_members(way == by_group_cancel ? Pending::run : Pending::cancel);
    EXPECT_EQ(log.text(), "first") << way;
  }
}

TEST(ChainInGroup, ALinkMayCloseTheGroupOfTheLinksAroundIt) {
  for (const Pending pending : {Pending::run, Pending::cancel}) {
    Executor pool({.workers = 1});
    CleanupGroup group;
    const Promise<> start(pool, {.group = &group});
    const auto closer = start.task().then([&] { group.close_members(pending); });
    closer.then(nothing).finally(ignore_reply);
    start.set_value();
    closer.get();
  }
}

TEST(ChainInGroup, ACloseThatFindsADeadlockFirstWaitsForTheOtherMembers) {
  Log log;
  Gate gate;
  Executor pool({.workers = 2});
  CleanupGroup group;
  const Promise<> start(pool);
  const auto closer = start.task().then([&] {
    const Thread opener = once_blocked([&] { gate.open(); });
    EXPECT_THROW(group.close_members(), DeadlockError);
    log.add("closed");
  });
  closer.then(nothing, {.group = &group});
  pool.submit([&] { gate.pass(), log.add("member"); }, {.group = &group});
  gate.await_arrivals();
  start.set_value();
  closer.get();
  EXPECT_EQ(log.text(), "member closed");
}

TEST(ChainInGroup, ACloseInsideAPostRunsThePostsOfEarlierLinksAndNoOtherReply) {
  Log log;
  Executor pool({.workers = 1});
  const Dispatcher ui = Dispatcher::current();
  const CleanupGroup foreign;
  ui.post([&] {
    pool.submit(nothing, log.note("other")).wait();
    pool.submit([&] { ui.post(log.note("foreign")); }, {.group = &foreign}).wait();
    const CleanupGroup group;
    pool.submit([&] { ui.post(log.note("link")); }).then(nothing, {.group = &group}).wait();
    CleanupGroup().close_members();
    EXPECT_EQ(log.text(), "");
    pool.submit([&] { ui.post(log.note("post")); }, log.note("reply"), {.group = &group}).wait();
  });
  ui.pump();
  EXPECT_EQ(log.text(), "link post reply");
  ui.pump();
  EXPECT_EQ(log.text(), "link post reply other foreign");
}

TEST(ChainInGroup, AReplyThatACloseRunsMayDestroyTheGroupOrAddToIt) {
  for (const bool destroys : {false, true}) {
    Log log;
    Executor pool({.workers = 1});
    std::optional<CleanupGroup> group(std::in_place);
    const TaskOptions member{.group = &*group};
    const auto first = [&](auto&) {
      destroys ? group.reset() : void(pool.submit(nothing, log.note("third"), member));
      log.add("first");
    };
    Dispatcher::current().post([&] {
      pool.submit(nothing, first, member).wait();
      pool.submit(nothing, log.note("second"), member).wait();
      group->close_members(Pending::cancel);
      EXPECT_EQ(log.text(), destroys ? "second first" : "first second third");
    });
    Dispatcher::current().pump();
  }
}

TEST(ChainInGroup, ACancellingCloseEndsALoopOfMembersThatEachSubmitTheNext) {
  for (const bool by_reply : {false, true}) {
    for (const bool inside_a_post : {false, true}) {
      Executor pool({.workers = 1});
      const Dispatcher ui = Dispatcher::current();
      CleanupGroup group;
      const TaskOptions member{.group = &group};
      const std::function<void(const Task<void>&)> poll = [&](const Task<void>&) {
        by_reply ? pool.submit(nothing, poll, member)
                 : pool.submit(nothing, member).finally(ui, poll);
      };
      const auto close = [&] { poll({}), group.close_members(Pending::cancel); };
      inside_a_post ? void((ui.post(close), ui.pump())) : close();
      EXPECT_EQ(ui.pump(), 0);
      pool.submit([&] { pool.submit(nothing, member).get(); }).get();
    }
  }
}

TEST(ChainInGroup, AMembersWaitThrowsIfItsGroupIsClosedInsideIt) {
  for (const bool by_reply : {false, true}) {
    Log log;
    Executor pool({.workers = 1});
    const Dispatcher ui = Dispatcher::current();
    std::optional<CleanupGroup> group(std::in_place);
    const TaskOptions member{.group = &*group};
    const auto wait = [&](const Task<void>&) {
      const auto closer = pool.submit(nothing).then(ui, [&] { group.reset(); });
      log.add(message_of<Cancelled>([&] { closer.get(); }));
      pool.submit(nothing).get();
    };
    by_reply ? pool.submit(nothing, wait, member) : pool.submit(nothing, member).finally(ui, wait);
    pool.wait_idle();
    EXPECT_TRUE(mentions(log.text(), {"closed during the wait"}));
  }
}

TEST(ChainInGroup, RepliesThatEachCloseTheGroupDoNotOverflowTheStack) {
  int replies = 0;
  int depth = 0;
  Executor pool({.workers = 1});
  CleanupGroup group;
  const auto reply = [&](auto&) {
    EXPECT_LT(++depth, 200);
    group.close_members();
    --depth, ++replies;
  };
  for (int task = 0; task < 300; ++task) pool.submit(nothing, reply, {.group = &group});
  group.close_members();
  EXPECT_EQ(replies, 300);
}

TEST(Chain, InsideAPostNoStepOvertakesWhatAnEarlierLinkPosted) {
  Log log;
  Executor pool({.workers = 1});
  const Dispatcher ui = Dispatcher::current();
  ui.post(
      [&] { pool.submit([&] { ui.post(log.note("post")); }).then(ui, log.note("step")).get(); });
  ui.pump();
  EXPECT_EQ(log.text(), "post step");
}

TEST(Chain, AnOpenPromiseIsNeitherCancelledNorWaitedFor) {
  Executor pool({.workers = 1});
  const Promise<> promise(pool);
  const auto all = when_all(promise.task().then(nothing).then(nothing));
  all.cancel();
  EXPECT_EQ(all.state(), TaskState::cancelled);
  EXPECT_TRUE(promise.set_value());
}

TEST(Chain, AShutdownCancelsASharedLinkThatOnlyAPromiseCouldStart) {
  Executor other({.workers = 1});
  Executor pool({.workers = 1});
  const Promise<> promise(other);
  const auto shared = promise.task().then(nothing);
  const auto all = when_all(pool.submit(nothing), when_all(shared.then(nothing)));
  pool.shutdown();
  EXPECT_EQ(all.state(), TaskState::cancelled);
  EXPECT_EQ(shared.state(), TaskState::cancelled);
}

TEST(Chain, ALinkThatWaitsForTheJoinIsNotWaitedFor) {
  Gate gate;
  Executor pool({.workers = 1});
  Task<void> all;
  const auto first = pool.submit([&] { gate.pass(), all.wait(); });
  const Promise<> other(pool);
  const auto second = other.task().then([&] {
    auto link = first.then(nothing);
    link.cancel();
    return link;
  });
  all = when_all(std::vector{second});
  gate.open();
  await([&] { return pool.stats().blocked == 1; });
  other.set_value();
  first.get();
}

TEST(Chain, ALongOneIsCancelledAndDestroyedWithoutRecursion) {
  Executor pool({.workers = 1, .stack_size = 512 << 10});
  const Promise<> start(pool);
  pool.submit([&] {
        Task<void> last = start.task();
        for (int link = 0; link < many(100'000); ++link) last = last.then(nothing);
        const auto all = when_all(std::move(last));
        all.cancel();
        EXPECT_EQ(all.state(), TaskState::cancelled);
      })
      .get();
  EXPECT_EQ(pool.stats().cancelled, many(100'000) + 1);
}

}  // namespace
}  // namespace spool::test
