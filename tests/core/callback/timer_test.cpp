#include <cmath>

#include "core/support.hpp"
#include "core/time/clock.hpp"

namespace spool::test {
namespace {

constexpr std::int64_t filetime_of_1970 = 116'444'736'000'000'000;

/// Moves spool's view of the wall clock, and puts it back afterwards.
class WallClockJumps : public testing::Test {
 protected:
  void jump(std::chrono::nanoseconds distance) {
    total_ += distance;
    detail::shift_wall_clock(distance);
  }
  ~WallClockJumps() override { jump(-total_); }

  Log log;
  Executor pool{{.workers = 1}};

 private:
  std::chrono::nanoseconds total_{};
};

TEST(Timeout, OverflowMeansNever) {
  using std::chrono::hours;
  EXPECT_TRUE(Timeout(hours::max()).is_never());
  EXPECT_TRUE(Timeout(std::chrono::duration<double>(INFINITY)).is_never());
  EXPECT_TRUE(Timeout(Clock::time_point::max()).is_never());
  EXPECT_TRUE(Timeout(std::chrono::time_point<WallClock, hours>::max()).is_never());
  EXPECT_TRUE(Timeout::from_filetime(INT64_MAX).is_never());
  EXPECT_TRUE(Timeout::from_filetime(INT64_MIN).is_never());
  EXPECT_THROW(Timeout(std::chrono::duration<double>(NAN)), std::invalid_argument);
}

TEST(Timeout, OneThatOverflowsOnlyWhenAddedToTheClockNeverComes) {
  constexpr auto ages = std::chrono::nanoseconds::max() - 1ns;
  Count calls{0};
  Executor pool({.workers = 1});
  const CancelSource source(ages);
  const Timer late(pool, counting(calls));
  const Timer once(pool, counting(calls));
  late.arm(ages, {.window = ages});
  once.arm(1ms, {.period = ages});
  await(calls, 1);
  settle(pool);
  EXPECT_EQ(calls, 1);
  EXPECT_FALSE(source.cancelled());
  const Event event;
  const Thread setter = once_blocked([&] { event.set(); });
  EXPECT_TRUE(event.wait(ages));
}

TEST(Timeout, RoundsUpAndTreatsThePastAsNow) {
  EXPECT_TRUE(Timeout(std::chrono::duration<double, std::nano>(0.25)) == Timeout(1ns));
  EXPECT_TRUE(Timeout(std::chrono::hours::min()) == Timeout(0s));
  EXPECT_FALSE(Event().wait(Clock::time_point::min()));
  EXPECT_FALSE(Event().wait(WallClock::time_point::min()));
}

TEST(Timeout, AFiletimeIsRelativeIfNegativeAndSince1601IfPositive) {
  EXPECT_TRUE(Timeout::from_filetime(-15'000) == Timeout(1500us));
  EXPECT_TRUE(Timeout::from_filetime(0) == Timeout(0s));
  EXPECT_TRUE(Timeout::from_filetime(filetime_of_1970 + 10'000'000) ==
              Timeout(WallClock::time_point(1s)));
  EXPECT_FALSE(Event().wait(Timeout::from_filetime(1)));
}

TEST_F(WallClockJumps, ForwardBringWallTimesDueAndLeaveDurationsAlone) {
  const auto due = WallClock::now() + 1h;
  const Timer wall(pool, log.note("wall"));
  const Timer steady(pool, log.note("steady"));
  const Wait wait(pool, log.note("wall"));
  const CancelSource source(due);
  const CancelSource relative(1h);
  wall.arm(due);
  steady.arm(1h);
  wait.arm(Event(), Timeout::from_filetime(filetime_of_1970 + due.time_since_epoch() / 100ns));
  Thread sleeper([&] { EXPECT_FALSE(Event().wait(due)); });
  sleeper.await_blocked();
  jump(2h);
  sleeper.join();
  EXPECT_TRUE(source.token().wait());
  log.await_words(2);
  settle(pool);
  EXPECT_EQ(log.text(), "wall wall");
  EXPECT_FALSE(relative.cancelled());
}

TEST_F(WallClockJumps, BackPutWallTimesOffAndLeaveDurationsAlone) {
  jump(-1h);
  const Timer wall(pool, log.note("wall"));
  const Timer steady(pool, log.note("steady"));
  wall.arm(WallClock::now() + 1ms);
  steady.arm(10ms);
  EXPECT_EQ(log.await_words(1), "steady");
  jump(1h);
  EXPECT_EQ(log.await_words(2), "steady wall");
}

TEST_F(WallClockJumps, OverManyPeriodsGiveOneCall) {
  const Timer daily(pool, log.note("tick"));
  daily.arm(WallClock::now() + 1h, {.period = 24h});
  jump(24h * 10);
  log.await_words(1);
  settle(pool);
  EXPECT_EQ(log.text(), "tick");
}

TEST(Timer, FiresOnceAndNeverEarly) {
  Count calls{0};
  Executor pool({.workers = 2});
  std::vector<Timer> timers;
  for (int i = 0; i < 200; ++i) {
    const auto due = Clock::now() + i * 97us;
    timers.emplace_back(pool, [&, due] {
      EXPECT_GE(Clock::now(), due);
      ++calls;
    });
    timers.back().arm(due, {.window = i % 3 * 2ms});
  }
  await(calls, 200);
  settle(pool);
  EXPECT_EQ(calls, 200);
  EXPECT_FALSE(timers.front().disarm());
}

TEST(Timer, WithNoOtherToShareAWakeUpItFiresWhenDueWhateverItsWindow) {
  in_fresh_process([] {
    Count calls{0};
    Executor pool({.workers = 1});
    const Timer timer(pool, counting(calls));
    timer.arm(1ms, {.window = 1h});
    await(calls, 1);
    timer.arm(WallClock::now() + 1ms, {.period = 1ms, .window = 1h});
    await(calls, 4);
  });
}

TEST(Timer, WaitsWithinItsWindowForALaterOne) {
  in_fresh_process([] {
    Count calls{0};
    Executor pool({.workers = 1});
    const auto later_due = Clock::now() + 50ms;
    const Timer later(pool, counting(calls));
    const Timer patient(pool, [&] {
      EXPECT_GE(Clock::now(), later_due);
      ++calls;
    });
    later.arm(later_due);
    patient.arm(1ms, {.window = 1h});
    await(calls, 2);
  });
}

TEST(Timer, IsArmedUntilItFiresForTheLastTime) {
  Count calls{0};
  Executor pool({.workers = 1});
  const Timer timer(pool, counting(calls));
  EXPECT_FALSE(timer.is_armed() || Timer().is_armed());
  timer.arm(1h);
  EXPECT_TRUE(timer.is_armed());
  timer.arm(1ms);
  await(calls, 1);
  EXPECT_FALSE(timer.is_armed());
  timer.arm(0s, {.period = 1ms});
  await(calls, 3);
  EXPECT_TRUE(timer.is_armed());
  pool.shutdown();
  EXPECT_FALSE(timer.is_armed());
}

TEST(Timer, ArmingAgainReplacesTheArmingAlsoFromTheCallback) {
  Count calls{0};
  Executor pool({.workers = 2});
  Timer timer;
  timer = Timer(pool, [&] { timer.arm(++calls < 3 ? Timeout(1ms) : Timeout(1h)); });
  timer.arm(1h, {.period = 1ms});
  timer.arm(1ms);
  await(calls, 3);
  settle(pool);
  EXPECT_EQ(calls, 3);
  EXPECT_TRUE(timer.disarm());
  EXPECT_FALSE(timer.disarm());
}

TEST(Timer, DisarmStopsAPeriodicOneAndLeavesItsQueuedCallback) {
  Count calls{0};
  Executor pool({.workers = 1});
  const Timer timer(pool, counting(calls));
  Hold hold(pool);
  timer.arm(0s, {.period = 1ms});
  await([&] { return pool.stats().queued == 1; });
  EXPECT_TRUE(timer.disarm());
  hold.release();
  settle(pool);
  EXPECT_EQ(calls, 1);
}

TEST(Timer, RefusesANegativePeriodOrWindow) {
  Executor pool({.workers = 1});
  const Timer timer(pool, nothing);
  EXPECT_THROW(timer.arm(1h, {.period = -1s}), std::invalid_argument);
  EXPECT_THROW(timer.arm(1h, {.window = -1s}), std::invalid_argument);
}

TEST(Timer, APeriodicOneNeverOverlapsItself) {
  Count inside{0};
  Count calls{0};
  Executor pool({.workers = 4});
  const Timer timer(pool, [&] {
    EXPECT_EQ(++inside, 1);
    std::this_thread::sleep_for(1ms);
    --inside;
    ++calls;
  });
  timer.arm(0s, {.period = 100us});
  await(calls, 20);
}

TEST(Timer, TicksMissedInAStallMergeIntoOneCall) {
  Gate gate;
  Count calls{0};
  Executor pool({.workers = 2});
  const Timer timer(pool, [&] {
    ++calls;
    gate.pass();
  });
  timer.arm(0s, {.period = 5ms});
  gate.await_arrivals();
  Executor idle({.workers = 1});
  settle(idle, 50ms);
  timer.disarm();
  gate.open();
  pool.wait_idle();
  EXPECT_EQ(calls, 2);
}

// Ten periods are already missed, so a grid that restarted from the catch-up call would put the
// next one an hour away.
TEST(Timer, APeriodicOneReturnsToItsGridAfterMissedTicks) {
  Count calls{0};
  Executor pool({.workers = 1});
  const Timer timer(pool, counting(calls));
  // The catch-up call must come before the next grid point, however slow the machine is.
  WallClock::time_point next;
  for (auto lead = 50ms; WallClock::now() >= next; lead *= 2) {
    timer.disarm();
    timer.wait_callbacks();
    calls = 0;
    next = WallClock::now() + lead;
    timer.arm(next - 10h, {.period = 1h});
    await(calls, 1);
  }
  await(calls, 2);
  EXPECT_GE(WallClock::now(), next);
  settle(pool);
  EXPECT_EQ(calls, 2);
}

TEST(Timer, AWindowThatEndsBeforeTheNextTimerIsNotStretchedToIt) {
  Log log;
  Executor pool({.workers = 1});
  const Timer first(pool, log.note("first"));
  const Timer second(pool, log.note("second"));
  second.arm(1h);
  first.arm(1ms, {.window = 10ms});
  EXPECT_EQ(log.await_words(1), "first");
}

}  // namespace
}  // namespace spool::test
