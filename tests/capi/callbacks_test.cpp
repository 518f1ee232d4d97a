#include <unistd.h>

#include <cerrno>
#include <chrono>

#include "capi/fixture.hpp"

namespace spool::test {
namespace {

class CApiWait : public CApi {
 protected:
  void SetUp() override {
    CApi::SetUp();
    called_ = event();
    const auto callback = [](void* user, spool_wait* self, spool_status result) {
      auto& test = *static_cast<CApiWait*>(user);
      EXPECT_EQ(self, test.wait);
      test.result_ = result;
      spool_event_set(test.called_);
    };
    ASSERT_OK(spool_wait_new(pool, callback, this, nullptr, nullptr, &wait));
    own(wait, spool_wait_free);
  }

  spool_status next_result() {
    EXPECT_OK(spool_event_wait(called_, SPOOL_FOREVER));
    return result_;
  }

  spool_wait* wait = nullptr;

 private:
  spool_event* called_ = nullptr;
  spool_status result_ = SPOOL_FAILED;
};

TEST_F(CApiWait, HearsEventsSemaphoresTokensAndTasks) {
  spool_event* const ready = event();
  EXPECT_OK(spool_wait_arm_event(wait, ready, SPOOL_FOREVER));
  EXPECT_OK(spool_event_set(ready));
  EXPECT_OK(next_result());
  EXPECT_OK(spool_event_set(ready));
  EXPECT_OK(spool_event_reset(ready));
  EXPECT_OK(spool_wait_arm_event(wait, ready, 0));
  EXPECT_EQ(next_result(), SPOOL_TIMED_OUT);

  spool_semaphore* slots = nullptr;
  ASSERT_OK(spool_semaphore_new(1, &slots));
  EXPECT_OK(spool_semaphore_release(own(slots, spool_semaphore_free), 1));
  EXPECT_OK(spool_wait_arm_semaphore(wait, slots, SPOOL_FOREVER));
  EXPECT_OK(next_result());
  EXPECT_OK(spool_semaphore_wait(slots, 0));
  EXPECT_EQ(spool_semaphore_wait(slots, 0), SPOOL_TIMED_OUT);

  EXPECT_OK(spool_wait_arm_token(wait, source(SPOOL_MILLISECONDS(1)).second, SPOOL_FOREVER));
  EXPECT_OK(next_result());
  EXPECT_OK(spool_wait_arm_task(wait, submit([](spool_run*) { return SPOOL_OK; }), SPOOL_FOREVER));
  EXPECT_OK(next_result());
}

#ifndef _WIN32  // Windows cannot watch descriptors.
TEST_F(CApiWait, HearsDescriptorsAndProcesses) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  EXPECT_OK(spool_wait_arm_writable(wait, ends[1], SPOOL_FOREVER));
  EXPECT_OK(next_result());
  EXPECT_OK(spool_wait_arm_readable(wait, ends[0], SPOOL_MILLISECONDS(1)));
  EXPECT_EQ(next_result(), SPOOL_TIMED_OUT);
  EXPECT_OK(spool_wait_arm_readable(wait, ends[0], SPOOL_FOREVER));
  close(ends[1]);
  EXPECT_OK(next_result());
  close(ends[0]);

  EXPECT_OK(spool_wait_arm_process_exit(wait, getpid(), SPOOL_MILLISECONDS(1)));
  EXPECT_EQ(next_result(), SPOOL_TIMED_OUT);
  const spool_status status = spool_wait_arm_readable(wait, 100'000, SPOOL_FOREVER);
  EXPECT_EQ(errno, EBADF);
  EXPECT_EQ(status, SPOOL_SYSTEM_ERROR);
}

TEST_F(CApi, OnlyWindowsHasAnIo) {
  Probe probe;
  spool_io* io = nullptr;
  const spool_io_fn callback = [](void*, spool_io*, void*, uint32_t, size_t) {};
  EXPECT_EQ(spool_io_new(pool, nullptr, callback, &probe, Probe::destroy, nullptr, &io),
            SPOOL_SYSTEM_ERROR);
  EXPECT_EQ(spool_last_errno(), ENOTSUP);
  EXPECT_EQ(probe.destroyed, 1);
}
#endif

TEST_F(CApiWait, TheErrnoOfASystemErrorOutlivesErrnoItself) {
  EXPECT_EQ(spool_wait_arm_process_exit(wait, INT32_MAX - 3, SPOOL_FOREVER), SPOOL_SYSTEM_ERROR);
  errno = 0;
  EXPECT_EQ(spool_last_errno(), ESRCH);
  EXPECT_EQ(spool_wait_disarm(wait), SPOOL_TOO_LATE);
  EXPECT_EQ(spool_last_errno(), 0);
}

TEST_F(CApiWait, ATimeOutMayBeATimeOnEitherClock) {
  const auto wall = [] {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  };
  spool_event* const never = event();
  const int64_t due = spool_now() + SPOOL_MILLISECONDS(5);
  EXPECT_EQ(spool_event_wait(never, spool_at_monotonic(due)), SPOOL_TIMED_OUT);
  EXPECT_GE(spool_now(), due);
  const int64_t wall_due = wall() + SPOOL_MILLISECONDS(5);
  EXPECT_OK(spool_wait_arm_event(wait, never, spool_at_realtime(wall_due)));
  EXPECT_EQ(next_result(), SPOOL_TIMED_OUT);
  EXPECT_GE(wall(), wall_due);

  for (const spool_duration past : {spool_at_monotonic(-1), spool_at_realtime(0), INT64_MIN,
                                    -INT64_MAX, SPOOL_SECONDS(-3'000'000'000)}) {
    EXPECT_EQ(spool_event_wait(never, past), SPOOL_TIMED_OUT);
  }
  for (const auto at : {spool_at_monotonic, spool_at_realtime}) {
    EXPECT_EQ(at(INT64_MAX), SPOOL_FOREVER);
    EXPECT_EQ(spool_token_wait(source(at(INT64_MAX - 100)).second, 1), SPOOL_TIMED_OUT);
  }
}

TEST_F(CApiWait, SaysWhenThereIsNothingToDisarmOrItIsClosed) {
  EXPECT_OK(spool_wait_arm_event(wait, event(), SPOOL_FOREVER));
  EXPECT_OK(spool_wait_wait_callbacks(wait, SPOOL_PENDING_CANCEL));
  EXPECT_OK(spool_wait_disarm(wait));
  EXPECT_EQ(spool_wait_disarm(wait), SPOOL_TOO_LATE);
  EXPECT_OK(spool_wait_close(wait));
  EXPECT_EQ(spool_wait_arm_event(wait, event(), 0), SPOOL_CLOSED);
}

TEST_F(CApi, ACallbackMayFreeItsOwnWait) {
  spool_event* const ready = event();
  spool_event* const destroyed = event();
  for (int round = 0; round < 300; ++round) {
    spool_wait* wait = nullptr;
    ASSERT_OK(spool_wait_new(
        pool, [](void*, spool_wait* self, spool_status) { spool_wait_free(self); }, destroyed,
        [](void* user) { spool_event_set(static_cast<spool_event*>(user)); }, nullptr, &wait));
    EXPECT_OK(spool_event_set(ready));
    EXPECT_OK(spool_wait_arm_event(wait, ready, SPOOL_FOREVER));
    EXPECT_OK(spool_event_wait(destroyed, SPOOL_FOREVER));
  }
}

TEST_F(CApi, FreeingATimerThatReArmsItselfEndsIt) {
  for (int round = 0; round < 100; ++round) {
    Probe ticks;
    const auto again = [](void* user, spool_timer* self) {
      Probe::call(user);
      spool_timer_arm(self, 0, nullptr);
    };
    spool_timer* timer = nullptr;
    ASSERT_OK(spool_timer_new(pool, again, &ticks, Probe::destroy, nullptr, &timer));
    EXPECT_OK(spool_timer_arm(timer, 0, nullptr));
    while (ticks.calls < 2) std::this_thread::yield();
    spool_timer_free(timer);
    ASSERT_EQ(ticks.destroyed, 1);
  }
}

TEST_F(CApi, ATimerRepeatsAndKnowsEachClock) {
  spool_event* const fired = event();
  spool_timer* timer = nullptr;
  const auto fire = [](void* user, spool_timer*) {
    spool_event_set(static_cast<spool_event*>(user));
  };
  ASSERT_OK(spool_timer_new(pool, fire, fired, nullptr, nullptr, &timer));
  own(timer, spool_timer_free);
  auto options = sized<spool_timer_options>();
  for (const auto& [clock, id] : {std::pair(SPOOL_CLOCK_MONOTONIC, CLOCK_MONOTONIC),
                                  std::pair(SPOOL_CLOCK_REALTIME, CLOCK_REALTIME)}) {
    const auto now = [id = id] {
      timespec time{};
      clock_gettime(id, &time);
      return SPOOL_SECONDS(time.tv_sec) + time.tv_nsec;
    };
    options.clock = clock;
    const spool_duration due = now() + SPOOL_MILLISECONDS(5);
    EXPECT_OK(spool_timer_arm(timer, due, &options));
    EXPECT_OK(spool_event_wait(fired, SPOOL_FOREVER));
    EXPECT_GE(now(), due);
  }
  options.clock = SPOOL_CLOCK_RELATIVE;
  options.period = SPOOL_MILLISECONDS(1);
  EXPECT_OK(spool_timer_arm(timer, 0, &options));
  for (int tick = 0; tick < 3; ++tick) EXPECT_OK(spool_event_wait(fired, SPOOL_FOREVER));
  EXPECT_OK(spool_timer_disarm(timer));
  EXPECT_OK(spool_timer_wait_callbacks(timer, SPOOL_PENDING_RUN));
  EXPECT_OK(spool_timer_close(timer));
  EXPECT_EQ(spool_timer_arm(timer, 0, nullptr), SPOOL_CLOSED);
}

TEST_F(CApi, WorkRunsOnceForEachSubmissionWhateverTheCapacity) {
  Probe runs;
  spool_work* work = nullptr;
  const auto run = [](void* user, spool_work*) { Probe::call(user); };
  ASSERT_OK(spool_work_new(pool, run, &runs, Probe::destroy, nullptr, &work));
  for (int i = 0; i < 10; ++i) EXPECT_OK(spool_work_submit(work));
  EXPECT_OK(spool_work_wait_callbacks(work, SPOOL_PENDING_RUN));
  EXPECT_OK(spool_work_close(work));
  EXPECT_EQ(spool_work_submit(work), SPOOL_CLOSED);
  spool_work_free(work);
  EXPECT_EQ(std::pair(+runs.calls, +runs.destroyed), std::pair(10, 1));
}

TEST_F(CApi, AGroupEndsItsMembers) {
  spool_group* group = nullptr;
  ASSERT_OK(spool_group_new(&group));
  close_gate();
  Probe reply;
  auto options = reply.as_reply();
  options.group = group;
  spool_task* const task = submit([](spool_run*) { return SPOOL_OK; }, &options);
  Probe runs;
  auto member = sized<spool_callback_options>();
  member.group = group;
  spool_work* work = nullptr;
  const auto run = [](void* user, spool_work*) { Probe::call(user); };
  EXPECT_OK(spool_work_new(pool, run, &runs, Probe::destroy, &member, &work));
  EXPECT_OK(spool_work_submit(work));

  EXPECT_OK(spool_group_cancel(group));
  EXPECT_EQ(spool_task_cancellation(task)->reason, SPOOL_REASON_GROUP);
  EXPECT_OK(spool_group_close_members(group, SPOOL_PENDING_RUN));
  EXPECT_EQ(reply.calls, 1);
  EXPECT_EQ(spool_work_submit(work), SPOOL_CLOSED);
  spool_group_free(group);
  spool_work_free(work);
  EXPECT_EQ(std::pair(+runs.calls, +runs.destroyed), std::pair(0, 1));
  open_gate();
}

}  // namespace
}  // namespace spool::test
