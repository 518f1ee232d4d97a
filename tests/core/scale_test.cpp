#ifndef _WIN32
#include <sys/eventfd.h>
#include <sys/resource.h>
#endif

#include "core/support.hpp"

namespace spool::test {
namespace {

class Scale : public testing::Test {
 protected:
  int extra_threads() const { return static_cast<int>(thread_ids().size()) - threads_; }

  Count calls{0};
  Executor pool{{.workers = 2}};

 private:
  int threads_ = static_cast<int>(thread_ids().size());
};

TEST_F(Scale, WaitsOnEventsNeedNoThreadOrDescriptor) {
  await_stillness(1ms);
  const auto descriptors = descriptors_in_use();
  const std::vector<Event> events(100'000);
  std::vector<Wait> waits;
  for (const Event& event : events) waits.emplace_back(pool, counting(calls)).arm(event);
  EXPECT_LE(extra_threads(), 0);
  EXPECT_EQ(descriptors_in_use(), descriptors);
  EXPECT_TRUE(pool.wait_idle(0s));
  for (const Event& event : events) event.set();
  pool.wait_idle();
  EXPECT_EQ(calls, 100'000);
}

#ifndef _WIN32  // It needs descriptors. tests/windows waits on as many handles.
TEST_F(Scale, EventsDescriptorsAndDeadlinesTogetherCostTwoThreadsAndNoCpu) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_max < 10'100) GTEST_SKIP() << "This needs a hard limit of 10,100 descriptors";

  const std::vector<Event> events(many(100'000));
  std::vector<os::Fd> descriptors(10'000);
  std::vector<Wait> waits;
  for (const Event& event : events) waits.emplace_back(pool, counting(calls)).arm(event, 1h);
  for (os::Fd& fd : descriptors) {
    fd = os::checked_fd(eventfd(0, EFD_CLOEXEC), "eventfd");
    waits.emplace_back(pool, counting(calls)).arm(readable(fd.get()));
  }
  std::vector<CancelSource> deadlines;
  deadlines.reserve(many(1'000'000));
  for (int i = 0; i < many(1'000'000); ++i) deadlines.emplace_back(1h + i % 1000 * 1s);
  EXPECT_TRUE(CancelSource(1ms).token().wait());
  EXPECT_LE(extra_threads(), 2);
  await_stillness(1100ms);
  EXPECT_EQ(calls, 0);

  for (const Event& event : events) event.set();
  for (const os::Fd& fd : descriptors) eventfd_write(fd.get(), 1);
  await(calls, static_cast<int>(waits.size()));
  EXPECT_LE(extra_threads(), 2);
}
#endif

TEST_F(Scale, DeadlinesThatAllFallDueAtOnceAllFire) {
  const auto due = Clock::now() + 100ms;
  std::vector<CancelRegistration> registrations(many(100'000));
  for (auto& registration : registrations) {
    registration = CancelSource(due).token().on_cancel(counting(calls));
  }
  await(calls, many(100'000));
  EXPECT_LE(extra_threads(), 2);
}

TEST_F(Scale, CancelledTasksAndDeadlinesGiveTheirSlotsAndMemoryBackAtOnce) {
  Executor bounded({.workers = 1, .queue_capacity = 1});
  CleanupGroup group;
  const CancelSource parent;
  const Hold hold(bounded);
  const auto churn = [&](int rounds) {
    for (int i = 0; i < rounds; ++i) {
      bounded.submit(nothing).cancel();
      CancelSource(1h).cancel();
      if (i % 10 != 0) continue;
      bounded.submit(nothing, {.token = parent.token(), .timeout = 1h, .group = &group}).cancel();
      CancelSource::linked({parent.token()}, 1h);
    }
  };
  churn(100);
  const std::int64_t before = heap_in_use();
  churn(many(1'000'000));
  EXPECT_LT(heap_in_use() - before, 64 * 1024);
  EXPECT_EQ(bounded.stats().queued, 0);
}

TEST_F(Scale, ADrainedBacklogLeavesLittleMemoryBehind) {
  const std::int64_t before = heap_in_use();
  Hold hold(pool);
  for (int i = 0; i < many(500'000); ++i) {
    pool.post(nothing);
    pool.submit(nothing, ignore_reply);
  }
  const std::int64_t backlog = heap_in_use() - before;
  hold.release();
  pool.wait_idle();
  EXPECT_LT(heap_in_use() - before, backlog / 5);
}

}  // namespace
}  // namespace spool::test
