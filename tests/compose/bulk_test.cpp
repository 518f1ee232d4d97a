#include <algorithm>

#include "compose/support.hpp"

namespace spool::test {
namespace {

TEST(Bulk, CallsEachIndexOnce) {
  Executor pool({.workers = 3});
  for (const std::size_t count : {0U, 1U, 2U, 1000U, 300'007U}) {
    std::vector<int> calls(count);
    pool.bulk(count, [&](std::size_t index) { ++calls[index]; }).get();
    EXPECT_EQ(static_cast<std::size_t>(std::ranges::count(calls, 1)), count);
  }
  EXPECT_EQ(pool.stats().succeeded, 5);
}

TEST(Bulk, UsesEveryWorkerAndOnePlaceInTheQueue) {
  Executor pool({.workers = 3, .queue_capacity = 1});
  Hold hold(pool);
  Count inside{0};
  const auto task = pool.bulk(3, [&](std::size_t) {
    ++inside;
    await(inside, 3);
  });
  EXPECT_THROW(pool.bulk(1, [](std::size_t) {}), QueueFull);
  hold.release();
  task.get();
}

TEST(Bulk, AnExceptionOrACancelStopsItBetweenCalls) {
  Executor pool({.workers = 1});
  std::size_t calls = 0;
  const auto failed = pool.bulk(SIZE_MAX, [&](std::size_t) { ++calls == 50'000 ? fail() : 0; });
  EXPECT_EQ(error_of(failed), "planned");
  EXPECT_EQ(calls, 50'000U);

  const CancelSource source;
  const auto cancelled =
      pool.bulk(SIZE_MAX, [&](std::size_t) { ++calls == 100'000 && source.cancel(); },
                {.token = source.token()});
  EXPECT_THROW(cancelled.get(), Cancelled);
  EXPECT_EQ(calls, 100'000U);
}

TEST(Bulk, NestsWithNoSpareThread) {
  Count calls{0};
  Executor pool({.workers = 2, .max_spares = 0});
  pool.bulk(20, [&](std::size_t) { pool.bulk(500, counting(calls)).get(); }).get();
  EXPECT_EQ(calls, 10'000);
}

TEST(Bulk, GivesWayToAHigherPriority) {
  Executor pool({.workers = 2});
  const auto endless = pool.bulk(SIZE_MAX, [](std::size_t) {}, {Priority::low});
  await([&] { return endless.state() == TaskState::running; });
  EXPECT_EQ(pool.submit([&] { return endless.state(); }).get(), TaskState::running);
  EXPECT_EQ(pool.stats().running, 1);
  pool.shutdown(Pending::cancel);
  EXPECT_EQ(why(endless), "shutdown");
}

TEST(Bulk, ReportsTheExceptionsThatGetDoesNotThrow) {
  Log log;
  Count inside{0};
  Executor pool({.workers = 3, .on_unobserved = [&](const std::exception_ptr& error) {
                   log.add(message_of(error));
                 }});
  const auto task = pool.bulk(3, [&](std::size_t index) {
    ++inside;
    await(inside, 3);
    throw std::runtime_error(std::to_string(index));
  });
  log.add(error_of(task));
  std::string all = log.text();
  std::ranges::sort(all);
  EXPECT_EQ(all, "  012");
}

}  // namespace
}  // namespace spool::test
