// What a language binding needs of the library: its own queue served, its traps left alone, and
// failures that nobody read reported.

#include <cfenv>
#include <string>
#include <vector>

#include "capi/fixture.hpp"

namespace spool::test {
namespace {

using testing::ElementsAre;

struct HookLog {
  static void note(void* user, spool_wait_stage stage) {
    auto& log = *static_cast<HookLog*>(user);
    log.stages.push_back(stage);
    if (stage == SPOOL_WAIT_BEGINS) spool_event_set(log.began);
    if (stage == SPOOL_WAIT_WOKEN) spool_event_set(log.woken);
  }

  spool_event* began;
  spool_event* woken;
  std::vector<spool_wait_stage> stages{};
};

TEST_F(CApi, AWaitCallsItsThreadsHookWhenItBeginsIsWokenAndEnds) {
  HookLog log{event(), event()};
  spool_dispatcher* main_thread = nullptr;
  ASSERT_OK(spool_dispatcher_current(&main_thread));
  own(main_thread, spool_dispatcher_free);
  ASSERT_OK(spool_dispatcher_on_wait(main_thread, HookLog::note, &log, nullptr));
  spool_task* const task = submit([&](spool_run*) {
    EXPECT_EQ(spool_dispatcher_on_wait(main_thread, nullptr, nullptr, nullptr), SPOOL_MISUSE);
    EXPECT_OK(spool_event_wait(log.began, SPOOL_FOREVER));
    EXPECT_OK(spool_dispatcher_wake(main_thread));
    return spool_event_wait(log.woken, SPOOL_FOREVER);
  });
  EXPECT_OK(spool_task_get(task, nullptr));
  EXPECT_OK(spool_dispatcher_on_wait(main_thread, nullptr, nullptr, nullptr));
  EXPECT_EQ(spool_event_wait(log.began, 1), SPOOL_TIMED_OUT);
  EXPECT_THAT(log.stages, ElementsAre(SPOOL_WAIT_BEGINS, SPOOL_WAIT_WOKEN, SPOOL_WAIT_ENDS));
}

TEST_F(CApi, TheHookIsCalledBetweenTheArrivalOfAReplyAndRunningIt) {
  struct Host {
    std::atomic<int> queued{0};  // Without a wake.
    int served = 0;
    int replies = 0;
  } host;
  spool_dispatcher* here = nullptr;
  ASSERT_OK(spool_dispatcher_current(&here));
  const spool_wait_hook_fn serve = [](void* user, spool_wait_stage) {
    static_cast<Host*>(user)->served = static_cast<Host*>(user)->queued;
  };
  ASSERT_OK(spool_dispatcher_on_wait(own(here, spool_dispatcher_free), serve, &host, nullptr));
  auto options = sized<spool_task_options>();
  options.flags = SPOOL_TASK_WAIT_FOR_ROOM;
  options.reply_user = &host;
  options.reply = [](void* user, spool_task*) {
    EXPECT_GE(static_cast<Host*>(user)->served, ++static_cast<Host*>(user)->replies);
  };
  for (int i = 0; i < 200; ++i) {
    options.dispatch = i % 2 == 0 ? SPOOL_DISPATCH_QUEUED : SPOOL_DISPATCH_SYNCHRONIZE;
    submit([&](spool_run*) { return ++host.queued, SPOOL_OK; }, &options);
  }
  settle();
  EXPECT_OK(spool_dispatcher_on_wait(here, nullptr, nullptr, nullptr));
  EXPECT_EQ(host.replies, 200);
}

TEST_F(CApi, AMarkedPumpLeavesWhatCameAfterTheMark) {
  spool_dispatcher* here = nullptr;
  ASSERT_OK(spool_dispatcher_current(&here));
  uint64_t mark = 1;
  EXPECT_OK(spool_dispatcher_mark(own(here, spool_dispatcher_free), &mark));
  EXPECT_EQ(mark, 0U);
  Probe probe;
  EXPECT_OK(spool_dispatcher_post(here, Probe::call, &probe, nullptr));
  EXPECT_OK(spool_dispatcher_mark(here, &mark));
  EXPECT_OK(spool_dispatcher_post(here, Probe::call, &probe, nullptr));
  EXPECT_OK(spool_dispatcher_pump_marked(here, mark));
  EXPECT_EQ(probe.calls, 1);
  EXPECT_OK(spool_dispatcher_pump(here, 0, nullptr));
  EXPECT_EQ(probe.calls, 2);
}

TEST_F(CApi, ACallOnBehalfOfATaskCannotWaitForIt) {
  const spool_caller* caller = spool_caller_current();
  EXPECT_EQ(caller, nullptr);
  Flag lent;
  Flag returned;
  spool_task* const task = submit([&](spool_run*) {
    caller = spool_caller_current();
    lent.raise();
    returned.wait();
    return SPOOL_OK;
  });
  lent.wait();
  const spool_call_fn wait_for_it = [](void* user) {
    EXPECT_EQ(spool_task_wait(static_cast<spool_task*>(user), SPOOL_FOREVER), SPOOL_DEADLOCK);
  };
  EXPECT_OK(spool_call_on_behalf(caller, wait_for_it, task));
  returned.raise();
  EXPECT_OK(spool_task_get(task, nullptr));
}

TEST_F(CApi, ACallOnBehalfOfACancelCallbackMayFreeItsRegistration) {
  struct Call {
    const spool_caller* caller = nullptr;
    Flag lent;
    Flag returned;
  } call;
  const spool_call_fn lend = [](void* user) {
    auto& its = *static_cast<Call*>(user);
    its.caller = spool_caller_current();
    its.lent.raise();
    its.returned.wait();
  };
  spool_cancel_source* source = nullptr;
  spool_token* token = nullptr;
  spool_registration* registration = nullptr;
  ASSERT_OK(spool_cancel_source_new(nullptr, 0, SPOOL_FOREVER, &source));
  ASSERT_OK(spool_cancel_source_token(source, &token));
  ASSERT_OK(spool_token_on_cancel(token, lend, &call, nullptr, &registration));
  spool_task* const task = submit(
      [&](spool_run*) { return spool_cancel_source_cancel(source, SPOOL_REASON_USER, nullptr); });
  call.lent.wait();
  const spool_call_fn unregister = [](void* user) {
    spool_registration_free(static_cast<spool_registration*>(user));
  };
  EXPECT_OK(spool_call_on_behalf(call.caller, unregister, registration));
  call.returned.raise();
  EXPECT_OK(spool_task_get(task, nullptr));
  spool_token_free(token);
  spool_cancel_source_free(source);
}

TEST_F(CApi, OnlyAFailureThatNobodyReadIsReportedAndOnlyOnce) {
  std::vector<std::string> reports;
  auto options = sized<spool_executor_options>();
  options.workers = 1;
  options.unobserved_user = &reports;
  options.on_unobserved = [](void* user, spool_status status, const char* message) {
    static_cast<std::vector<std::string>*>(user)->push_back(std::to_string(status) + message);
  };
  spool_executor* made = nullptr;
  ASSERT_OK(spool_executor_new(&options, &made));
  const auto start = [&](const char* message, spool_reply_fn reply) {
    auto with_reply = sized<spool_task_options>();
    with_reply.reply = reply;
    const auto fail = [](void* user, spool_run*) {
      return user == nullptr ? SPOOL_CANCELLED
                             : spool_fail(SPOOL_FIRST_USER_STATUS, static_cast<const char*>(user));
    };
    spool_task* task = nullptr;
    EXPECT_OK(
        spool_executor_submit(made, fail, const_cast<char*>(message), nullptr, &with_reply, &task));
    EXPECT_OK(spool_executor_wait_idle(made, SPOOL_FOREVER));
    return task;
  };
  spool_task* const read = start(" read", nullptr);
  spool_task* const polled = start(" polled", [](void*, spool_task*) {});
  spool_task_unref(
      start(" replied", [](void*, spool_task* task) { spool_task_get(task, nullptr); }));
  spool_task_unref(start(nullptr, nullptr));
  spool_executor_free(made);

  EXPECT_EQ(spool_task_get(read, nullptr), SPOOL_FIRST_USER_STATUS);
  spool_task_unref(read);
  EXPECT_EQ(spool_task_get_state(polled), SPOOL_TASK_FAILED);
  EXPECT_EQ(spool_task_cancellation(polled), nullptr);
  spool_task_unref(polled);
  EXPECT_THAT(reports, ElementsAre("1000 polled"));
  EXPECT_STREQ(spool_last_message(), " read");
}

TEST_F(CApi, ACapacityOfZeroTakesATaskOnlyForAFreeWorker) {
  auto options = sized<spool_executor_options>();
  options.workers = 1;
  options.queue_capacity = SPOOL_ZERO;
  options.max_spares = SPOOL_ZERO;
  options.stack_size = 1 << 20;
  options.flags = SPOOL_EXECUTOR_ALLOW_SIGNALS;
  ASSERT_OK(spool_executor_new(&options, &pool));
  own(pool, spool_executor_free);
  close_gate();
  Probe refused;
  EXPECT_EQ(spool_executor_post(pool, Probe::call, &refused, nullptr, SPOOL_PRIORITY_NORMAL),
            SPOOL_QUEUE_FULL);
  open_gate();
}

TEST_F(CApi, TheSharedExecutorOutlivesItsHandles) {
  for (int round = 0; round < 2; ++round) {
    ASSERT_OK(spool_executor_shared(&pool));
    EXPECT_OK(spool_task_get(submit([](spool_run*) { return SPOOL_OK; }), nullptr));
    spool_executor_free(pool);
  }
}

TEST_F(CApi, ADisassociatedCallbackIsNotWaitedForButItsActionsRun) {
  struct Steps {
    spool_event* go;
    Probe action{};
  } steps{event()};
  const auto callback = [](void* user, spool_work*) {
    auto& given = *static_cast<Steps*>(user);
    EXPECT_OK(spool_callback_on_return(Probe::call, &given.action, Probe::destroy));
    EXPECT_OK(spool_callback_disassociate());
    EXPECT_OK(spool_event_wait(given.go, SPOOL_FOREVER));
  };
  spool_work* work = nullptr;
  ASSERT_OK(spool_work_new(pool, callback, &steps, nullptr, nullptr, &work));
  EXPECT_OK(spool_work_submit(own(work, spool_work_free)));
  EXPECT_OK(spool_work_wait_callbacks(work, SPOOL_PENDING_RUN));
  EXPECT_EQ(steps.action.calls, 0);
  EXPECT_OK(spool_event_set(steps.go));
  settle();
  EXPECT_EQ(std::pair(+steps.action.calls, +steps.action.destroyed), std::pair(1, 1));
  EXPECT_EQ(spool_callback_disassociate(), SPOOL_MISUSE);
}

TEST_F(CApi, ACancelledGroupDisarmsATimerAndTellsItsOwner) {
  Probe told;
  auto options = sized<spool_callback_options>();
  ASSERT_OK(spool_group_new(&options.group));
  options.on_group_cancel = Probe::call;
  options.group_cancel_user = &told;
  options.group_cancel_destroy = Probe::destroy;
  spool_timer* timer = nullptr;
  ASSERT_OK(spool_timer_new(
      pool, [](void*, spool_timer*) {}, nullptr, nullptr, &options, &timer));
  EXPECT_EQ(spool_timer_is_armed(timer), 0);
  auto absolute = sized<spool_timer_options>();
  absolute.clock = SPOOL_CLOCK_MONOTONIC;
  EXPECT_OK(spool_timer_arm(timer, spool_now() + SPOOL_SECONDS(3600), &absolute));
  EXPECT_EQ(spool_timer_is_armed(timer), 1);
  spool_group_free(options.group);
  EXPECT_EQ(spool_timer_is_armed(timer), 0);
  spool_timer_free(timer);
  EXPECT_EQ(std::pair(+told.calls, +told.destroyed), std::pair(1, 1));
}

// feenableexcept is glibc's. The Pascal tests cover the same ground on every system.
#if defined(__GLIBC__) && defined(__x86_64__)
TEST_F(CApi, CallbacksHaveTheProgramsTrapsAndSoHasTheCallerAfterwards) {
  feenableexcept(FE_DIVBYZERO);
  ASSERT_OK(spool_executor_new(nullptr, &pool));
  own(pool, spool_executor_free);
  int in_body = 0;
  auto options = sized<spool_task_options>();
  options.reply = [](void*, spool_task*) { feenableexcept(FE_OVERFLOW); };
  submit([&](spool_run*) { return in_body = fegetexcept(), SPOOL_OK; }, &options);
  settle();
  EXPECT_EQ(fedisableexcept(FE_ALL_EXCEPT), FE_DIVBYZERO | FE_OVERFLOW);
  EXPECT_EQ(in_body, FE_DIVBYZERO);
}
#endif

}  // namespace
}  // namespace spool::test
