// Promises, strands, continuations and joins.

#include <thread>
#include <utility>

#include "capi/fixture.hpp"

namespace spool::test {
namespace {

class CApiPromise : public CApi {
 protected:
  void open(const spool_task_options* options = nullptr) {
    ASSERT_OK(spool_promise_new(pool, options, &promise, &task));
    own(task, spool_task_unref);
  }

  spool_promise* promise = nullptr;
  spool_task* task = nullptr;
};

TEST_F(CApiPromise, AForeignThreadEndsTheTaskAndItsReplyComesHome) {
  Probe reply;
  static Probe result;  // The task keeps it until the fixture ends.
  auto options = reply.as_reply();
  options.dispatch = SPOOL_DISPATCH_SYNCHRONIZE;
  open(&options);
  settle();
  EXPECT_EQ(spool_task_wait(task, 0), SPOOL_TIMED_OUT);
  std::thread([&] { EXPECT_OK(spool_promise_succeed(promise, &result, Probe::destroy)); }).join();
  Probe late;
  EXPECT_EQ(spool_promise_succeed(promise, &late, Probe::destroy), SPOOL_TOO_LATE);
  EXPECT_EQ(late.destroyed, 1);
  spool_promise_free(promise);
  void* given = nullptr;
  EXPECT_OK(spool_task_get(task, &given));
  EXPECT_EQ(given, &result);
  settle();
  EXPECT_EQ(std::pair(+reply.calls, +reply.destroyed), std::pair(1, 1));
}

TEST_F(CApiPromise, ItFailsWithTheGivenStatusOrWhenItIsFreed) {
  open();
  EXPECT_EQ(spool_promise_fail(promise, SPOOL_OK, nullptr), SPOOL_INVALID_ARGUMENT);
  EXPECT_OK(spool_promise_fail(promise, SPOOL_FIRST_USER_STATUS, "no route"));
  spool_promise_free(promise);
  EXPECT_EQ(spool_task_get(task, nullptr), SPOOL_FIRST_USER_STATUS);
  EXPECT_STREQ(spool_last_message(), "no route");

  open();
  EXPECT_OK(spool_promise_fail(promise, SPOOL_CANCELLED, nullptr));
  spool_promise_free(promise);
  EXPECT_EQ(spool_task_get_state(task), SPOOL_TASK_CANCELLED);

  open();
  spool_promise_free(promise);
  EXPECT_EQ(spool_task_get(task, nullptr), SPOOL_FAILED);
  EXPECT_TRUE(message_has("without being set"));
}

TEST_F(CApiPromise, AShutdownCancelsItRunsItsReplyAndRefusesAnother) {
  Probe reply;
  const auto options = reply.as_reply();
  open(&options);
  own(promise, spool_promise_free);
  spool_token* token = nullptr;
  ASSERT_OK(spool_promise_token(promise, &token));
  EXPECT_OK(spool_executor_shutdown(pool, SPOOL_PENDING_RUN));
  ASSERT_NE(spool_token_cancellation(own(token, spool_token_free)), nullptr);
  EXPECT_EQ(spool_token_cancellation(token)->reason, SPOOL_REASON_SHUTDOWN);
  EXPECT_EQ(spool_promise_succeed(promise, nullptr, nullptr), SPOOL_TOO_LATE);
  EXPECT_EQ(spool_promise_new(pool, &options, &promise, nullptr), SPOOL_CLOSED);
  EXPECT_EQ(promise, nullptr);
  EXPECT_EQ(std::pair(+reply.calls, +reply.destroyed), std::pair(1, 2));
}

TEST_F(CApi, AStrandKeepsItsOrderWhileATaskIsBlocked) {
  spool_strand* strand = nullptr;
  ASSERT_OK(spool_strand_new(pool, &strand));
  struct Gate {
    spool_event* started;
    spool_event* go;
  } gate{event(), event()};
  const auto hold = [](void* user, spool_run*) {
    spool_event_set(static_cast<Gate*>(user)->started);
    return spool_event_wait(static_cast<Gate*>(user)->go, SPOOL_FOREVER);
  };
  Probe second;
  Probe reply;
  auto options = reply.as_reply();
  EXPECT_OK(spool_strand_submit(strand, hold, &gate, nullptr, &options, nullptr));
  EXPECT_OK(spool_event_wait(gate.started, SPOOL_FOREVER));
  EXPECT_OK(spool_strand_post(strand, Probe::call, &second, Probe::destroy, SPOOL_PRIORITY_HIGH));
  EXPECT_OK(spool_task_get(submit([](spool_run*) { return SPOOL_OK; }), nullptr));
  EXPECT_EQ(second.calls, 0);

  Probe refused;
  options = refused.as_reply();
  options.flags = SPOOL_TASK_WAIT_FOR_ROOM;
  EXPECT_EQ(spool_strand_submit(strand, Probe::body, &refused, Probe::destroy, &options, nullptr),
            SPOOL_INVALID_ARGUMENT);
  EXPECT_EQ(std::pair(+refused.calls, +refused.destroyed), std::pair(0, 2));

  spool_strand_free(strand);
  EXPECT_OK(spool_event_set(gate.go));
  settle();
  EXPECT_EQ(std::pair(+second.calls, +second.destroyed), std::pair(1, 1));
  EXPECT_EQ(reply.calls, 1);
}

TEST_F(CApiPromise, ThenRunsAfterASuccessInThePlaceThatItIsGiven) {
  open();
  own(promise, spool_promise_free);
  static spool_dispatcher* here = nullptr;
  ASSERT_OK(spool_dispatcher_current(&here));
  own(here, spool_dispatcher_free);
  const spool_body_fn check_thread = [](void* user, spool_run* run) {
    uint64_t mark = 0;
    EXPECT_OK(spool_dispatcher_mark(here, &mark));  // Any other thread is refused.
    return spool_run_set_result(run, user, nullptr);
  };
  Probe first;
  spool_task* second = nullptr;
  spool_task* third = nullptr;
  ASSERT_OK(spool_task_then(task, nullptr, Probe::body, &first, Probe::destroy, nullptr, &second));
  ASSERT_OK(spool_task_then(own(second, spool_task_unref), here, check_thread, &first, nullptr,
                            nullptr, &third));
  EXPECT_EQ(spool_task_wait(own(third, spool_task_unref), 0), SPOOL_TIMED_OUT);
  EXPECT_OK(spool_promise_succeed(promise, nullptr, nullptr));
  void* result = nullptr;
  EXPECT_OK(spool_task_get(third, &result));
  EXPECT_EQ(result, &first);
  EXPECT_EQ(std::pair(+first.calls, +first.destroyed), std::pair(1, 1));
}

TEST_F(CApi, AFailureAndItsErrorPassThroughThenAndWhenAllButNotFinally) {
  Probe error;
  Probe skipped;
  Probe ran;
  const spool_body_fn fail = [](void* user, spool_run* run) {
    spool_run_set_error(run, user, Probe::destroy);
    return spool_fail(SPOOL_FIRST_USER_STATUS, "mine");
  };
  spool_task* tasks[4] = {};
  ASSERT_OK(spool_executor_submit(pool, fail, &error, nullptr, nullptr, &tasks[0]));
  ASSERT_OK(spool_task_finally(tasks[0], nullptr, Probe::body, &ran, nullptr, nullptr, &tasks[1]));
  EXPECT_OK(spool_task_get(tasks[1], nullptr));
  ASSERT_OK(spool_task_then(tasks[0], nullptr, Probe::body, &skipped, nullptr, nullptr, &tasks[2]));
  ASSERT_OK(spool_when_all(&tasks[1], 2, &tasks[3]));
  EXPECT_EQ(spool_task_get(tasks[3], nullptr), SPOOL_FIRST_USER_STATUS);
  EXPECT_EQ(spool_task_error(tasks[3]), &error);
  EXPECT_EQ(spool_task_error(tasks[1]), nullptr);
  EXPECT_EQ(std::tuple(+ran.calls, +skipped.calls, +error.destroyed), std::tuple(1, 0, 0));
  for (spool_task* task : tasks) spool_task_unref(task);
  settle();
  EXPECT_EQ(error.destroyed, 1);
}

TEST_F(CApi, AContinuationRefusesAReplyAndWaitingForRoom) {
  spool_task* const task = submit([](spool_run*) { return SPOOL_OK; });
  Probe probe;
  auto waiting = sized<spool_task_options>();
  waiting.flags = SPOOL_TASK_WAIT_FOR_ROOM;
  for (const spool_task_options& options : {probe.as_reply(), waiting}) {
    EXPECT_EQ(
        spool_task_then(task, nullptr, Probe::body, &probe, Probe::destroy, &options, nullptr),
        SPOOL_INVALID_ARGUMENT);
  }
  EXPECT_EQ(std::pair(+probe.calls, +probe.destroyed), std::pair(0, 3));
}

}  // namespace
}  // namespace spool::test
