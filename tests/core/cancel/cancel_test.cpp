#include <deque>
#include <stop_token>

#include "core/support.hpp"

namespace spool::test {
namespace {

TEST(CancelSource, TheFirstCancellerWins) {
  const CancelSource source;
  const CancelToken token = source.token();
  EXPECT_FALSE(token.cancelled());
  EXPECT_EQ(why(token), "none");
  EXPECT_NO_THROW(token.throw_if_cancelled());
  const auto before = Clock::now();
  EXPECT_TRUE(source.cancel(CancelReason::superseded, "newer zoom"));
  const auto after = Clock::now();
  EXPECT_FALSE(source.cancel(CancelReason::user, "too late"));
  EXPECT_TRUE(token.cancelled());
  EXPECT_EQ(why(token), "superseded: newer zoom");
  EXPECT_TRUE(token.cancellation()->at >= before && token.cancellation()->at <= after);
  EXPECT_TRUE(mentions(message_of<Cancelled>([&] { token.throw_if_cancelled(); }), {"newer zoom"}));
}

TEST(CancelSource, WhoeverSeesTheFlagSeesTheOneWinnersWholeReason) {
  std::vector<CancelSource> sources(500);
  std::vector<Count> winners(sources.size());
  const auto words = [](int canceller) { return std::string(100, char('a' + canceller)); };
  const auto reason = [](int canceller) { return CancelReason(canceller % 5); };
  Gate start;
  std::deque<Thread> threads;
  for (int id = 0; id < 8; ++id) {
    threads.emplace_back([&, id] {
      start.pass();
      for (std::size_t i = 0; i < sources.size(); ++i) {
        if (sources[i].cancel(reason(id), words(id))) ++winners[i];
        EXPECT_TRUE(sources[i].cancelled());
      }
    });
    threads.emplace_back([&] {
      start.pass();
      for (const CancelSource& source : sources) {
        while (!source.cancelled()) std::this_thread::yield();
        const Cancellation seen = source.token().cancellation().value();
        const int canceller = seen.message.at(0) - 'a';
        EXPECT_TRUE(seen.message == words(canceller) && seen.reason == reason(canceller) &&
                    seen.at != Clock::time_point());
      }
    });
  }
  start.await_arrivals(16);
  start.open();
  threads.clear();
  for (const Count& count : winners) ASSERT_EQ(count, 1);
}

TEST(CancelSource, DestroyingItCancelsNothing) {
  for (const CancelToken& token : {CancelSource().token(), CancelToken()}) {
    Count calls{0};
    const auto registration = token.on_cancel(counting(calls));
    EXPECT_FALSE(token.cancelled());
    EXPECT_FALSE(token.wait(1ms));
    EXPECT_EQ(calls, 0);
  }
}

TEST(CancelToken, WaitReturnsWhenCancelled) {
  const CancelSource source;
  const Thread canceller = once_blocked([&] { source.cancel(); });
  EXPECT_TRUE(source.token().wait());
  EXPECT_TRUE(source.token().wait(0s));
}

TEST(CancelCallbacks, RunOnceOnTheCancellerAndMayCallBackIn) {
  Log log;
  const CancelSource source;
  const CancelToken token = source.token();
  const auto registration = token.on_cancel([&, canceller = thread_id()] {
    EXPECT_EQ(thread_id(), canceller);
    EXPECT_FALSE(source.cancel());
    token.on_cancel(log.note("nested")).reset();
    log.add(why(token));
  });
  source.cancel();
  source.cancel();
  EXPECT_EQ(log.text(), "nested user");
}

TEST(CancelCallbacks, OneThatThrowsDoesNotStopTheRest) {
  Log errors;
  const ErrorsTo capture(errors);
  Count calls{0};
  const CancelSource source;
  const auto first = source.token().on_cancel(counting(calls));
  const auto second = source.token().on_cancel([] { throw std::runtime_error("early"); });
  const auto third = source.token().on_cancel(counting(calls));
  EXPECT_TRUE(source.cancel());
  const auto late = source.token().on_cancel([] { throw std::runtime_error("late"); });
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(errors.text(), "early late");
}

TEST(CancelCallbacks, LiveAsLongAsTheirRegistration) {
  Log log;
  const CancelSource source;
  auto kept = source.token().on_cancel(log.note("replaced"));
  source.token().on_cancel([&, c = on_destruction(log.note("freed"))] { log.add("no"); }).reset();
  kept = source.token().on_cancel(log.note("moved"));
  const CancelRegistration moved = std::move(kept);
  source.cancel();
  EXPECT_EQ(log.text(), "freed moved");
}

TEST(CancelCallbacks, DestroyingARegistrationWaitsForItsCallbackOnAnotherThread) {
  Gate gate;
  Log log;
  const CancelSource source;
  auto registration = source.token().on_cancel([&] {
    gate.pass();
    log.add("returned");
  });
  const Thread canceller([&] { source.cancel(); });
  gate.await_arrivals();
  const Thread opener = once_blocked([&] { gate.open(); });
  registration.reset();
  EXPECT_EQ(log.text(), "returned");
}

TEST(CancelCallbacks, MayDestroyTheirOwnAndOtherRegistrationsAndTheSource) {
  Log log;
  auto source = std::make_unique<CancelSource>();
  std::vector<CancelRegistration> registrations(3);
  for (CancelRegistration& registration : registrations) {
    registration = source->token().on_cancel([&, word = std::string(50, 'x')] {
      registrations.clear();
      source.reset();
      log.add(word);
    });
  }
  EXPECT_TRUE(source->cancel());
  EXPECT_EQ(log.text(), std::string(50, 'x'));
}

TEST(CancelCallbacks, RegisteringDuringCancellationRunsExactlyOnce) {
  Executor pool({.workers = 1});
  for (int round = 0; round < 2000; ++round) {
    Count calls{0};
    const CancelSource source;
    const auto canceller = pool.submit([&] { source.cancel(); });
    const auto registration = source.token().on_cancel(counting(calls));
    canceller.wait();
    ASSERT_EQ(calls, 1);
  }
}

TEST(LinkedSource, FollowsItsFirstCancelledParentAndNeverTheReverse) {
  const CancelSource tab;
  const CancelSource window;
  const CancelToken child = CancelSource::linked({window.token(), {}, tab.token()}).token();
  const CancelToken grandchild = CancelSource::linked({child}, 1h).token();
  CancelSource::linked({tab.token()}).cancel();
  EXPECT_FALSE(tab.cancelled());
  tab.cancel(CancelReason::superseded, "tab");
  window.cancel(CancelReason::user, "window");
  EXPECT_EQ(why(grandchild), "superseded: tab");
  EXPECT_EQ(why(CancelSource::linked({window.token()}).token()), "user: window");
}

TEST(LinkedSource, KeepsItsParentsDeadlineAndItsOwn) {
  const CancelToken inherited = CancelSource::linked({CancelSource(2ms).token()}).token();
  const CancelToken own = CancelSource::linked({CancelSource().token()}, 2ms).token();
  EXPECT_TRUE(inherited.wait() && own.wait());
  EXPECT_EQ(inherited.cancellation()->reason, CancelReason::timeout);
  EXPECT_EQ(own.cancellation()->reason, CancelReason::timeout);
}

TEST(LinkedSource, ALongChainNeedsNoDeepStack) {
  for (const bool cancel : {true, false}) {
    const CancelSource root;
    CancelToken last = root.token();
    for (int i = 0; i < many(200'000); ++i) last = CancelSource::linked({last}).token();
    if (cancel) root.cancel();
    EXPECT_EQ(last.cancelled(), cancel);
  }
}

TEST(LinkedSource, MayBeDestroyedWhileItsParentIsBeingCancelled) {
  Executor pool({.workers = 1});
  for (int round = 0; round < 2000; ++round) {
    const CancelSource parent;
    std::optional child = CancelSource::linked({parent.token()}, 10us);
    const auto canceller = pool.submit([&] { return parent.cancel(); });
    child.reset();
    ASSERT_TRUE(canceller.get());
  }
}

TEST(Deadlines, CancelWithTimeoutAndNeverEarly) {
  const auto start = Clock::now();
  const CancelToken token = CancelSource(5ms).token();
  EXPECT_TRUE(token.wait());
  EXPECT_EQ(token.cancellation()->reason, CancelReason::timeout);
  EXPECT_GE(token.cancellation()->at - start, 5ms);
}

TEST(Deadlines, CallBackOnOneThreadThatNeedsNoWorkerAndHoldsUpNoTimerOrToken) {
  Gate gate;
  Log threads;
  Count ticks{0};
  Executor pool({.workers = 1});
  const Hold hold(Executor::shared());
  std::vector<CancelRegistration> registrations;
  // A deadline that has passed before its callback is registered runs that here, and does not
  // count.
  const auto add_deadline = [&, main = thread_id()] {
    for (auto span = 5ms;; span *= 2) {
      const CancelSource source(span);
      bool too_late = false;
      registrations.push_back(source.token().on_cancel([&, main] {
        if (thread_id() == main) {
          too_late = true;
        } else {
          threads.add(std::to_string(thread_id()));
          gate.pass();
        }
      }));
      if (!too_late) return source.token();
    }
  };
  add_deadline();
  const std::string service = threads.await_words(1);
  EXPECT_TRUE(add_deadline().wait());
  const Timer timer(pool, counting(ticks));
  timer.arm(1ms);
  await(ticks, 1);
  EXPECT_EQ(threads.text(), service);
  gate.open();
  EXPECT_EQ(threads.await_words(2), service + ' ' + service);
}

#ifdef __cpp_lib_jthread
TEST(StopToken, CancelsOurs) {
  const std::stop_source stop;
  const CancelToken token(stop.get_token());
  EXPECT_FALSE(token.cancelled());
  stop.request_stop();
  EXPECT_EQ(token.cancellation().value().reason, CancelReason::user);
  EXPECT_TRUE(CancelToken(stop.get_token()).cancelled());
  EXPECT_FALSE(CancelToken(std::stop_token()).cancelled());
}

TEST(StopToken, IsStoppedByOurs) {
  Count calls{0};
  const CancelSource source;
  const auto stop = static_cast<std::stop_token>(source.token());
  const std::stop_callback callback(stop, counting(calls));
  EXPECT_TRUE(stop.stop_possible() && !stop.stop_requested());
  source.cancel();
  EXPECT_EQ(calls, 1);
  EXPECT_TRUE(static_cast<std::stop_token>(source.token()).stop_requested());
  EXPECT_FALSE(static_cast<std::stop_token>(CancelToken()).stop_possible());
}

TEST(StopToken, ACallbackMayDropTheLastTokenMadeFromIt) {
  const std::stop_source stop;
  CancelToken token(stop.get_token());
  CancelRegistration registration;
  registration = token.on_cancel([&] {
    token = {};
    registration.reset();
  });
  stop.request_stop();
  EXPECT_TRUE(token == CancelToken());
}
#endif

}  // namespace
}  // namespace spool::test
