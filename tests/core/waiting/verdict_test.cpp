#include "core/waiting/verdict.hpp"

#include <gtest/gtest.h>

namespace spool::detail {
namespace {

TEST(Verdict, WorkAndRepliesAreWaitedFor) {
  for (const auto goal : {DrainGoal::idle_in_time, DrainGoal::idle, DrainGoal::shutdown}) {
    EXPECT_EQ(judge({}, goal), Verdict::idle);
    EXPECT_EQ(judge({.unfinished = 2, .behind_caller = 1}, goal), Verdict::wait);
    EXPECT_EQ(judge({.unfinished = 1, .behind_caller = 1}, goal), Verdict::rest_is_not_work);
    EXPECT_EQ(judge({.unfinished = 1, .only_promises = true, .replies = 1}, goal), Verdict::wait);
  }
}

TEST(Verdict, OnlyAShutdownCancelsPromisesAndNotWhileItDefersAReply) {
  Backlog backlog{.unfinished = 1, .only_promises = true};
  EXPECT_EQ(judge(backlog, DrainGoal::idle), Verdict::rest_is_not_work);
  EXPECT_EQ(judge(backlog, DrainGoal::shutdown), Verdict::cancel_promises);
  backlog.replies = backlog.worker_replies = 1;
  EXPECT_EQ(judge(backlog, DrainGoal::idle), Verdict::wait);
  EXPECT_EQ(judge(backlog, DrainGoal::shutdown), Verdict::cancel_promises);
  backlog.replies += backlog.own_replies = 1;
  backlog.defers_replies = true;
  EXPECT_EQ(judge(backlog, DrainGoal::shutdown), Verdict::own_replies_left);
}

TEST(Verdict, DeferredRepliesEndAnUntimedWait) {
  const Backlog backlog{.replies = 1, .own_replies = 1, .defers_replies = true};
  EXPECT_EQ(judge(backlog, DrainGoal::idle), Verdict::own_replies_left);
  EXPECT_EQ(judge(backlog, DrainGoal::idle_in_time), Verdict::wait);
}

TEST(Verdict, AtExitOtherThreadsRepliesAreNotWaitedFor) {
  EXPECT_EQ(judge({.replies = 1, .exiting = true}, DrainGoal::shutdown), Verdict::exiting);
  EXPECT_EQ(judge({.replies = 2, .own_replies = 1, .exiting = true}, DrainGoal::shutdown),
            Verdict::wait);
}

}  // namespace
}  // namespace spool::detail
