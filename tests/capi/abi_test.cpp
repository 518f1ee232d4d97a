// What programs built against other releases, and careless ones, hand to the library.

#include <cstddef>
#include <cstring>
#include <set>

#include "capi/fixture.hpp"

namespace spool::test {
namespace {

// As if from a release whose struct ended here. On the heap, a sanitizer sees any read beyond it.
struct OlderExecutorOptions {
  size_t size = sizeof(OlderExecutorOptions);
  int workers = 1;
  int queue_capacity = 1;
};

TEST_F(CApi, AnOlderShorterStructGetsDefaultsForTheRest) {
  const auto older = std::make_unique<OlderExecutorOptions>();
  ASSERT_OK(spool_executor_new(reinterpret_cast<spool_executor_options*>(older.get()), &pool));
  own(pool, spool_executor_free);
  close_gate();
  submit([](spool_run*) { return SPOOL_OK; });
  Probe refused;
  EXPECT_EQ(spool_executor_post(pool, Probe::call, &refused, nullptr, SPOOL_PRIORITY_NORMAL),
            SPOOL_QUEUE_FULL);
  open_gate();
}

TEST_F(CApi, WhatLiesBeyondAnOlderStructIsNotRead) {
  Probe reply;
  spool_task_options options;
  std::memset(&options, 0xAB, sizeof options);
  const spool_task_options known = reply.as_reply();
  std::memcpy(&options, &known, offsetof(spool_task_options, priority));
  options.size = offsetof(spool_task_options, priority);
  EXPECT_OK(spool_task_get(submit([](spool_run*) { return SPOOL_OK; }, &options), nullptr));
  settle();
  EXPECT_EQ(std::pair(+reply.calls, +reply.destroyed), std::pair(1, 1));
}

TEST_F(CApi, AnOlderStructIsFilledOnlyToItsEndAndANewerOneWithZeros) {
  close_gate();
  struct {
    spool_stats known;
    std::int64_t added;
  } stats{};
  std::memset(&stats, 0xFF, sizeof stats);
  stats.known.size = offsetof(spool_stats, blocked);
  EXPECT_OK(spool_executor_stats(pool, &stats.known));
  EXPECT_EQ(stats.known.running, 1);
  EXPECT_EQ(stats.known.blocked, -1);
  stats.known.size = sizeof stats;
  EXPECT_OK(spool_executor_stats(pool, &stats.known));
  EXPECT_EQ(stats.added, 0);
  open_gate();
}

TEST_F(CApi, ANewerStructIsRefusedOnlyIfItAsksForSomethingNew) {
  Probe body;
  Probe reply;
  struct {
    spool_task_options known;
    std::int64_t added;
  } newer{reply.as_reply(), 0};
  newer.known.size = sizeof newer;
  const auto try_it = [&] {
    return spool_executor_submit(pool, Probe::body, &body, nullptr, &newer.known, nullptr);
  };
  EXPECT_OK(try_it());
  settle();
  newer.added = 1;
  EXPECT_EQ(try_it(), SPOOL_UNSUPPORTED);
  EXPECT_TRUE(message_has("spool_task_options"));
  newer.added = 0;
  newer.known.flags = UINT64_C(1) << 40;
  EXPECT_EQ(try_it(), SPOOL_UNSUPPORTED);
  EXPECT_EQ(body.calls, 1);
  EXPECT_EQ(std::pair(+reply.calls, +reply.destroyed), std::pair(1, 3));
}

TEST_F(CApi, AForgottenSizeIsNamed) {
  for (const size_t size : {size_t{0}, size_t{9}, SIZE_MAX - 3}) {
    spool_executor_options options{};
    options.size = size;
    spool_executor* made = pool;
    EXPECT_EQ(spool_executor_new(&options, &made), SPOOL_INVALID_ARGUMENT);
    EXPECT_TRUE(message_has("sizeof(spool_executor_options)"));
    EXPECT_EQ(made, nullptr);
  }
}

TEST_F(CApi, BadArgumentsAreNamedAndLeakNothing) {
  Probe user;
  const auto refused = [&](spool_status status, const char* part) {
    EXPECT_EQ(status, SPOOL_INVALID_ARGUMENT) << part;
    EXPECT_TRUE(message_has(part));
    EXPECT_EQ(user.destroyed.exchange(0), 1) << part;
  };
  refused(spool_executor_submit(nullptr, Probe::body, &user, Probe::destroy, nullptr, nullptr),
          "executor is NULL");
  refused(spool_executor_submit(pool, nullptr, &user, Probe::destroy, nullptr, nullptr),
          "body is NULL");
  refused(spool_executor_post(pool, Probe::call, &user, Probe::destroy, spool_priority{7}),
          "7 is not a spool_priority");
  refused(spool_dispatcher_post(nullptr, Probe::call, &user, Probe::destroy), "dispatcher");
  refused(spool_dispatcher_on_ready(nullptr, Probe::call, &user, Probe::destroy), "dispatcher");
  refused(spool_token_on_cancel(source().second, Probe::call, &user, Probe::destroy, nullptr),
          "registration");
  refused(spool_run_set_result(nullptr, &user, Probe::destroy), "run");
  spool_timer* timer = nullptr;
  refused(spool_timer_new(pool, nullptr, &user, Probe::destroy, nullptr, &timer), "callback");
  auto options = sized<spool_executor_options>();
  options.workers = -1;
  options.stall_user = &user;
  options.stall_destroy = Probe::destroy;
  spool_executor* made = nullptr;
  refused(spool_executor_new(&options, &made), "workers");
  EXPECT_EQ(user.calls, 0);
}

TEST_F(CApi, ADestroyFunctionsOwnFailureDoesNotReplaceTheMessage) {
  const auto meddle = [](void*) { spool_event_set(nullptr); };
  EXPECT_EQ(spool_executor_submit(pool, nullptr, nullptr, meddle, nullptr, nullptr),
            SPOOL_INVALID_ARGUMENT);
  EXPECT_STREQ(spool_last_message(), "body is NULL");
}

TEST_F(CApi, EachThreadHasItsOwnMessage) {
  spool_fail(SPOOL_FAILED, "mine");
  std::thread([] { spool_fail(SPOOL_FAILED, "theirs"); }).join();
  EXPECT_EQ(spool_fail(SPOOL_CLOSED, spool_last_message()), SPOOL_CLOSED);
  EXPECT_STREQ(spool_last_message(), "mine");
}

TEST_F(CApi, EachStatusHasItsOwnName) {
  std::set<std::string> names;
  for (int status = -1; status <= SPOOL_FIRST_USER_STATUS; ++status) {
    names.insert(spool_status_name(spool_status{status}));
  }
  EXPECT_EQ(names.size(), 13 + 14 + 1);
  EXPECT_STREQ(spool_status_name(SPOOL_PDF_WRONG_PASSWORD), "wrong_password");
  // GoogleTest has another syntax for regular expressions on Windows.
#ifdef _WIN32
  const std::string digits = "\\d+";
#else
  const std::string digits = "[0-9]+";
#endif
  EXPECT_THAT(spool_version(), testing::MatchesRegex(digits + "\\." + digits + "\\." + digits));
}

}  // namespace
}  // namespace spool::test
