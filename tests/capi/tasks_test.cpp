#ifndef _WIN32
#include <poll.h>
#endif

#include <cerrno>
#include <stdexcept>

#include "capi/fixture.hpp"

namespace spool::test {
namespace {

TEST_F(CApi, ATaskRunsRepliesAndDestroysEachPointerOnce) {
  Probe body;
  Probe reply;
  const auto options = reply.as_reply();
  spool_task* task = nullptr;
  ASSERT_OK(spool_executor_submit(pool, Probe::body, &body, Probe::destroy, &options, &task));
  EXPECT_OK(spool_task_get(task, nullptr));
  EXPECT_EQ(spool_task_get_state(task), SPOOL_TASK_SUCCEEDED);
  EXPECT_EQ(std::pair(+body.calls, +body.destroyed), std::pair(1, 1));
  EXPECT_EQ(reply.calls, 0);
  settle();
  EXPECT_EQ(std::pair(+reply.calls, +reply.destroyed), std::pair(1, 1));
  spool_task_unref(task);
}

TEST_F(CApi, AReplyThatRacesItsSubmitterGetsTheSameHandle) {
  for (int round = 0; round < 300; ++round) {
    spool_task* seen = nullptr;
    auto options = sized<spool_task_options>();
    options.dispatch = SPOOL_DISPATCH_WORKER;
    options.reply_user = &seen;
    options.reply = [](void* user, spool_task* task) {
      EXPECT_OK(spool_task_get(task, nullptr));
      *static_cast<spool_task**>(user) = spool_task_ref(task);
    };
    spool_task* const task = submit([](spool_run*) { return SPOOL_OK; }, &options);
    settle();
    ASSERT_EQ(seen, task);
    spool_task_unref(seen);
  }
}

TEST_F(CApi, ABodysSystemErrorReachesTheWaiterWithItsErrno) {
  spool_task* const task = submit([](spool_run*) {
    errno = ENOSPC;
    const spool_status status = spool_fail(SPOOL_SYSTEM_ERROR, "cannot save");
    errno = EBADF;  // As clean-up may leave it.
    return status;
  });
  EXPECT_EQ(spool_task_get(task, nullptr), SPOOL_SYSTEM_ERROR);
  EXPECT_EQ(errno, ENOSPC);
}

TEST_F(CApi, AResultLivesAsLongAsItsTask) {
  Probe result;
  spool_task* task = nullptr;
  const auto body = [](void* user, spool_run* run) {
    return spool_run_set_result(run, user, Probe::destroy);
  };
  ASSERT_OK(spool_executor_submit(pool, body, &result, nullptr, nullptr, &task));
  void* got = nullptr;
  EXPECT_OK(spool_task_get(task, &got));
  EXPECT_EQ(got, &result);
  EXPECT_EQ(result.destroyed, 0);
  spool_task_unref(task);
  EXPECT_EQ(result.destroyed, 1);
}

TEST_F(CApi, AFailureCarriesItsStatusAndMessageToTheWaiter) {
  Probe result;
  const auto mine = spool_status{SPOOL_FIRST_USER_STATUS + 5};
  spool_task* const task = submit([&](spool_run* run) {
    spool_run_set_result(run, &result, Probe::destroy);
    return spool_fail(mine, "the disk is on fire");
  });
  void* got = &result;
  EXPECT_EQ(spool_task_get(task, &got), mine);
  EXPECT_STREQ(spool_last_message(), "the disk is on fire");
  EXPECT_EQ(got, nullptr);
  EXPECT_EQ(result.destroyed, 1);
  EXPECT_EQ(spool_task_get_state(task), SPOOL_TASK_FAILED);
  EXPECT_OK(spool_task_wait(task, 0));

  // The same worker, the same status, and no message of its own.
  EXPECT_EQ(spool_task_get(submit([&](spool_run*) { return mine; }), nullptr), mine);
  EXPECT_TRUE(message_has("status 1005"));
}

TEST_F(CApi, AnExceptionFromABodyBecomesAStatus) {
  spool_task* const task =
      submit([](spool_run*) -> spool_status { throw std::runtime_error("thrown in C++"); });
  EXPECT_EQ(spool_task_get(task, nullptr), SPOOL_FAILED);
  EXPECT_STREQ(spool_last_message(), "thrown in C++");
}

TEST_F(CApi, ARefusedTaskOnlyDestroysItsPointersAndTheBodysFirst) {
  close_gate();
  for (int i = 0; i < 2; ++i) submit([](spool_run*) { return SPOOL_OK; });
  for (const spool_status refusal : {SPOOL_QUEUE_FULL, SPOOL_CLOSED}) {
    Probe shared;
    const auto options = shared.as_reply();
    auto* task = reinterpret_cast<spool_task*>(&shared);
    const auto body = [](void*, spool_run*) { return SPOOL_OK; };
    EXPECT_EQ(spool_executor_submit(pool, body, &shared, Probe::call, &options, &task), refusal);
    EXPECT_EQ(task, nullptr);
    EXPECT_EQ(std::pair(+shared.calls, +shared.destroyed), std::pair(1, 1));
    open_gate();
    EXPECT_OK(spool_executor_shutdown(pool, SPOOL_PENDING_RUN));
  }
  auto stats = sized<spool_stats>();
  EXPECT_OK(spool_executor_stats(pool, &stats));
  EXPECT_EQ(stats.rejected, 2);
  EXPECT_EQ(stats.succeeded, 3);
}

TEST_F(CApi, WaitingForRoomRunsSynchronizedReplies) {
  Probe reply;
  auto options = reply.as_reply();
  options.reply_destroy = nullptr;
  options.dispatch = SPOOL_DISPATCH_SYNCHRONIZE;
  options.flags = SPOOL_TASK_WAIT_FOR_ROOM;
  for (int i = 0; i < 100; ++i) submit([](spool_run*) { return SPOOL_OK; }, &options);
  EXPECT_GE(reply.calls, 97);
  settle();
  EXPECT_EQ(reply.calls, 100);
}

TEST_F(CApi, PrioritiesOrderWaitingTasks) {
  std::string order;
  const auto add = [&](char name, spool_priority priority) {
    auto options = sized<spool_task_options>();
    options.priority = priority;
    return submit(
        [&order, name](spool_run*) {
          order += name;
          return SPOOL_OK;
        },
        &options);
  };
  close_gate();
  spool_task* const first = add('a', SPOOL_PRIORITY_CRITICAL);
  add('b', SPOOL_PRIORITY_NORMAL);
  EXPECT_OK(spool_task_set_priority(first, SPOOL_PRIORITY_LOW));
  EXPECT_EQ(spool_task_wait(first, 0), SPOOL_TIMED_OUT);
  open_gate();
  settle();
  EXPECT_EQ(order, "ba");
  EXPECT_EQ(spool_task_set_priority(first, SPOOL_PRIORITY_HIGH), SPOOL_TOO_LATE);
}

TEST_F(CApi, CancellingARunningTaskCarriesTheReason) {
  spool_event* const started = event();
  spool_task* const task = submit([&](spool_run* run) {
    spool_token* token = nullptr;
    EXPECT_OK(spool_run_token(run, &token));
    EXPECT_OK(spool_run_check(run));
    spool_event_set(started);
    EXPECT_OK(spool_token_wait(token, SPOOL_FOREVER));
    spool_token_free(token);
    return spool_run_check(run);
  });
  EXPECT_OK(spool_event_wait(started, SPOOL_FOREVER));
  EXPECT_EQ(spool_task_cancellation(task), nullptr);
  EXPECT_OK(spool_task_cancel(task, SPOOL_REASON_SUPERSEDED, "a newer search"));
  EXPECT_EQ(spool_task_cancel(task, SPOOL_REASON_USER, nullptr), SPOOL_TOO_LATE);
  EXPECT_EQ(spool_task_get(task, nullptr), SPOOL_CANCELLED);
  EXPECT_TRUE(message_has("a newer search"));
  const spool_cancellation* const said = spool_task_cancellation(task);
  ASSERT_NE(said, nullptr);
  EXPECT_EQ(said->reason, SPOOL_REASON_SUPERSEDED);
  EXPECT_STREQ(said->message, "a newer search");
}

TEST_F(CApi, ATokenOrATimeOutEndsAWaitingTask) {
  close_gate();
  auto options = sized<spool_task_options>();
  options.timeout = SPOOL_MILLISECONDS(1);
  spool_task* const late = submit([](spool_run*) { return SPOOL_OK; }, &options);
  options.timeout = 0;
  options.token = source(SPOOL_FOREVER, source(SPOOL_MILLISECONDS(1)).second).second;
  for (spool_task* task : {late, submit([](spool_run*) { return SPOOL_OK; }, &options)}) {
    EXPECT_EQ(spool_task_get(task, nullptr), SPOOL_CANCELLED);
    EXPECT_EQ(spool_task_cancellation(task)->reason, SPOOL_REASON_TIMEOUT);
  }
  open_gate();
}

TEST_F(CApi, CancelCallbacksRunOnceUnlessRemoved) {
  const auto [canceller, token] = source();
  Probe kept;
  Probe removed;
  spool_registration* first = nullptr;
  spool_registration* second = nullptr;
  EXPECT_OK(spool_token_on_cancel(token, Probe::call, &kept, Probe::destroy, &first));
  EXPECT_OK(spool_token_on_cancel(token, Probe::call, &removed, Probe::destroy, &second));
  spool_registration_free(second);
  EXPECT_EQ(spool_token_cancellation(token), nullptr);
  EXPECT_OK(spool_cancel_source_cancel(canceller, SPOOL_REASON_USER, nullptr));
  EXPECT_EQ(spool_cancel_source_cancel(canceller, SPOOL_REASON_GROUP, "late"), SPOOL_TOO_LATE);
  spool_registration_free(first);
  EXPECT_STREQ(spool_token_cancellation(token)->message, "");
  EXPECT_EQ(std::pair(+kept.calls, +kept.destroyed), std::pair(1, 1));
  EXPECT_EQ(std::pair(+removed.calls, +removed.destroyed), std::pair(0, 1));
}

TEST_F(CApi, AReplyIsSkippedOnceItsOwnerHasGone) {
  const auto [owner, alive] = source();
  Probe reply;
  auto options = reply.as_reply();
  options.reply_until = alive;
  EXPECT_OK(spool_task_get(submit([](spool_run*) { return SPOOL_OK; }, &options), nullptr));
  EXPECT_OK(spool_cancel_source_cancel(owner, SPOOL_REASON_USER, nullptr));
  settle();
  EXPECT_EQ(std::pair(+reply.calls, +reply.destroyed), std::pair(0, 1));
}

TEST_F(CApi, AWaitThatCouldNeverEndIsNamed) {
  auto options = sized<spool_task_options>();
  options.name = "navel-gazer";
  spool_task* const task =
      submit([&](spool_run*) { return spool_executor_wait_idle(pool, SPOOL_FOREVER); }, &options);
  EXPECT_EQ(spool_task_get(task, nullptr), SPOOL_DEADLOCK);
  EXPECT_TRUE(message_has("navel-gazer"));
}

TEST_F(CApi, TheStallHandlerNamesTheTask) {
  struct Heard {
    std::string message;
    Flag done;
  } heard;
  auto made = sized<spool_executor_options>();
  made.stall_after = SPOOL_MILLISECONDS(1);
  made.stall_user = &heard;
  made.on_stall = [](void* user, const char* message) {
    auto& to = *static_cast<Heard*>(user);
    to.message = message;
    to.done.raise();
  };
  ASSERT_OK(spool_executor_new(&made, &pool));
  Probe reply;
  auto options = reply.as_reply();
  options.dispatch = SPOOL_DISPATCH_SYNCHRONIZE;
  options.name = "held";
  submit([](spool_run*) { return SPOOL_OK; }, &options);
  heard.done.wait();
  spool_executor_free(pool);
  EXPECT_THAT(heard.message, testing::HasSubstr("held"));
  EXPECT_EQ(reply.calls, 1);
}

TEST_F(CApi, ASpareStandsInForABlockingCall) {
  Flag done;
  spool_task* const blocked = submit([&](spool_run*) {
    return spool_call_blocking([](void* flag) { static_cast<Flag*>(flag)->wait(); }, &done);
  });
  const auto finish = [](void* flag) { static_cast<Flag*>(flag)->raise(); };
  EXPECT_OK(spool_executor_post(pool, finish, &done, nullptr, SPOOL_PRIORITY_LOW));
  EXPECT_OK(spool_task_get(blocked, nullptr));
  settle();
}

#ifndef _WIN32  // There a dispatcher has no descriptor.
TEST_F(CApi, ADispatcherWakesAForeignLoopAndPumpsOnlyOnItsThread) {
  spool_dispatcher* here = nullptr;
  ASSERT_OK(spool_dispatcher_current(&here));
  own(here, spool_dispatcher_free);
  pollfd ready{.fd = -1, .events = POLLIN, .revents = 0};
  EXPECT_OK(spool_dispatcher_fd(here, &ready.fd));
  Probe notify;
  Probe posted;
  EXPECT_OK(spool_dispatcher_on_ready(here, Probe::call, &notify, Probe::destroy));
  EXPECT_EQ(poll(&ready, 1, 0), 0);
  std::thread([&] {
    EXPECT_OK(spool_dispatcher_post(here, Probe::call, &posted, Probe::destroy));
    EXPECT_EQ(spool_dispatcher_pump(here, 0, nullptr), SPOOL_MISUSE);
  }).join();
  EXPECT_EQ(poll(&ready, 1, 0), 1);
  int count = 0;
  EXPECT_OK(spool_dispatcher_pump(here, 0, &count));
  EXPECT_EQ(count, 1);
  EXPECT_OK(spool_dispatcher_on_ready(here, nullptr, nullptr, nullptr));
  EXPECT_EQ(std::pair(+notify.calls, +notify.destroyed), std::pair(1, 1));
  EXPECT_EQ(std::pair(+posted.calls, +posted.destroyed), std::pair(1, 1));
}
#endif

TEST_F(CApi, WhatIsSentToAnEndedThreadIsDestroyed) {
  spool_dispatcher* gone = nullptr;
  std::thread([&] { EXPECT_OK(spool_dispatcher_current(&gone)); }).join();
  own(gone, spool_dispatcher_free);
  Probe posted;
  EXPECT_EQ(spool_dispatcher_post(gone, Probe::call, &posted, Probe::destroy), SPOOL_CLOSED);
  Probe reply;
  auto options = reply.as_reply();
  options.reply_on = gone;
  submit([](spool_run*) { return SPOOL_OK; }, &options);
  settle();
  EXPECT_EQ(std::pair(+posted.calls, +posted.destroyed), std::pair(0, 1));
  EXPECT_EQ(std::pair(+reply.calls, +reply.destroyed), std::pair(0, 1));
}

}  // namespace
}  // namespace spool::test
