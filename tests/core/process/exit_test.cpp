// exit() from any thread ends the process, whatever replies wait for another thread.

#include <cstdlib>
#include <iostream>

#include "core/support.hpp"

namespace spool::test {
namespace {

constexpr int chosen_status = 7;

/// Runs `set_up` in a new process, whose main thread then never pumps while another calls exit().
void expect_exit_after(void (*set_up)(), const char* output = "") {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    // Turns a hang into a failure.
    std::thread([] { await([] { return false; }, "the process to exit"); }).detach();
    // Leaves before the leak check, which would report the replies that never ran.
    static const auto last = on_destruction([] { std::_Exit(chosen_status); });
    set_up();
    std::thread([] { std::exit(0); }).join();
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(chosen_status), output);
}

TEST(Exit, PassesAStaticExecutorWithAQueuedReply) {
  expect_exit_after([] {
    static Executor pool({.workers = 1});
    pool.submit(nothing, ignore_reply).wait();
  });
}

TEST(Exit, FreesWorkersThatAreHeldForRepliesSoThatTheQueuedTasksRun) {
  expect_exit_after(
      [] {
        static const auto pool = std::make_unique<Executor>(ExecutorOptions{.workers = 1});
        for (int count = 0; count < 3; ++count) {
          pool->submit(nothing, ignore_reply, {.dispatch = Dispatch::synchronize});
        }
        pool->submit(nothing, [](auto&) { std::cerr << "the last reply ran"; },
                     {.dispatch = Dispatch::worker});
      },
      "the last reply ran");
}

TEST(Exit, PassesAStaticGroupAndAHandlerThatWaitsForIdle) {
  expect_exit_after([] {
    static Executor pool({.workers = 1});
    std::atexit([] { pool.wait_idle(); });
    static CleanupGroup group;
    pool.submit(nothing, ignore_reply, {.group = &group}).wait();
  });
}

TEST(Exit, PassesATaskThatWaitsForAReply) {
  expect_exit_after([] {
    static Executor pool({.workers = 1});
    pool.post([task = pool.submit([] { return std::make_unique<int>(); }, ignore_reply)] {
      EXPECT_THROW(task.take(), DeadlockError);
    });
  });
}

TEST(Exit, PassesStepsThatWaitForAnotherThread) {
  expect_exit_after([] {
    static Executor pool({.workers = 1});
    std::atexit([] { pool.wait_idle(); });
    pool.spawn([ui = Dispatcher::current()]() -> Coroutine<> { co_await resume_on(ui); })
        .finally([](auto&) {});
  });
}

TEST(Exit, AnIdleExecutorRunsNoLeftOverPost) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    static const auto last = on_destruction([] { std::_Exit(chosen_status); });
    static Executor pool({.workers = 1});
    Thread([ui = Dispatcher::current()] { ui.post([] { std::_Exit(1); }); }).join();
    std::exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(chosen_status), "");
}

TEST(Exit, PrintsAFailureWhoseReplyNeverRan) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    Executor::shared().submit([] { throw std::runtime_error("planned"); }, ignore_reply).wait();
    std::exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "nobody had read at exit: planned");
}

TEST(Exit, PrintsAFailureThatAStepOrAHandleStillHolds) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    const auto failing = [] { throw std::runtime_error("planned"); };
    const auto held = Executor::shared().submit(failing, {.name = "held"});
    held.wait();
    {
      const auto followed = Executor::shared().submit(failing, {.name = "followed"});
      followed.finally(Dispatcher::current(), ignore_reply);
      await([&] { return followed.state() == TaskState::failed; });
    }
    std::exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "'held', which nobody had read at exit: planned");
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "'followed', which nobody had read at exit");
}

TEST(Exit, PrintsThatFailureEvenIfTheExecutorHasAHandler) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    Executor pool({.workers = 1, .on_unobserved = [](const std::exception_ptr&) {}});
    pool.submit([] { throw std::runtime_error("planned"); }, ignore_reply).wait();
    std::exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "nobody had read at exit: planned");
}

TEST(Exit, ADestructorOutsideItStillWaitsForTheReplies) {
  Count stalls{0};
  Count replies{0};
  std::optional<Executor> pool(
      ExecutorOptions{.workers = 1, .stall_after = 100ms, .on_stall = counting(stalls)});
  pool->submit(nothing, counting(replies));
  const Thread destroyer([&] {
    pool.reset();
    EXPECT_EQ(replies, 1);
  });
  await(stalls, 1);
  EXPECT_EQ(Dispatcher::current().pump(), 1);
}

}  // namespace
}  // namespace spool::test
