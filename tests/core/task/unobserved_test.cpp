// A failure that nobody has read is reported when the task's last handle goes.

#include <stdexcept>

#include "core/support.hpp"

namespace spool::test {
namespace {

constexpr auto fail = []() -> int { throw std::runtime_error("body"); };

class Unobserved : public testing::Test {
 protected:
  Log log;
  std::optional<Executor> pool{ExecutorOptions{
      .workers = 1,
      .on_error = log.note("on_error"),
      .on_unobserved = [this](const std::exception_ptr& error) { log.add(message_of(error)); }}};
};

TEST_F(Unobserved, ADroppedTaskIsReportedOnceBeforeTheExecutorIsIdle) {
  pool->submit(fail);
  pool->wait_idle();
  EXPECT_EQ(log.text(), "body");
}

TEST_F(Unobserved, OnlyTheLastHandleReportsItEvenAfterTheExecutorHasGone) {
  auto task = pool->submit(fail);
  auto copy = task;
  EXPECT_TRUE(task.wait());
  EXPECT_EQ(task.state(), TaskState::failed);
  pool.reset();
  task = {};
  EXPECT_EQ(log.text(), "");
  copy = {};
  EXPECT_EQ(log.text(), "body");
}

TEST_F(Unobserved, GetTakeAndSnapshotCountAsReading) {
  EXPECT_THROW(pool->submit(fail).take(), std::runtime_error);
  pool->submit(fail, [](Task<int>& task) { EXPECT_THROW(task.get(), std::runtime_error); });
  pool->submit(fail, [](Task<int>& task) { EXPECT_TRUE(task.snapshot().error); });
  pool->wait_idle();
  EXPECT_EQ(log.text(), "");
}

TEST_F(Unobserved, ASnapshotFromBeforeTheFailureDoesNotCount) {
  {
    const Hold hold(*pool);
    EXPECT_FALSE(pool->submit(fail).snapshot().error);
  }
  pool->wait_idle();
  EXPECT_EQ(log.text(), "body");
}

TEST_F(Unobserved, AReplyThatLetsTheFailureEscapeReportsItOnce) {
  pool->submit(fail, [](Task<int>& task) { task.get(); });
  pool->wait_idle();
  EXPECT_EQ(log.text(), "body");
}

TEST_F(Unobserved, TheBodysAndTheReplysAreSeparate) {
  const auto throwing = [](auto&) { throw std::runtime_error("reply"); };
  pool->submit(fail, throwing, {.dispatch = Dispatch::worker});
  pool->wait_idle();
  EXPECT_EQ(log.text(), "body reply");
  {
    const auto task = pool->submit(nothing, throwing);
    pool->wait_idle();
    EXPECT_TRUE(task.snapshot().reply_error);
  }
  EXPECT_EQ(log.text(), "body reply");
}

TEST_F(Unobserved, CancellationIsNoFailure) {
  pool->submit([] { throw Cancelled(); }, [](Task<void>& task) { task.get(); });
  pool->submit(nothing, [](Task<void>& task) { task.get(); }, {.timeout = 0s});
  pool->wait_idle();
  EXPECT_EQ(log.text(), "");
}

TEST(UnobservedByDefault, IsOneLineOnStderrAndNotForTheErrorHandler) {
  Log log;
  const ErrorsTo errors(log);
  Executor pool({.workers = 1});
  testing::internal::CaptureStderr();
  pool.submit([] { throw std::runtime_error("two\nlines"); }, {.name = "export"});
  pool.wait_idle();
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "spool: exception in task 'export', which nobody read: two lines\n");
  EXPECT_EQ(log.text(), "");
}

}  // namespace
}  // namespace spool::test
