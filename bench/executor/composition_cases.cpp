// spool's composed tasks. The peers' cases are beside their others.

#include <filesystem>

#include <spool/spool.hpp>

#include "workloads.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

void hops(Run& run) {
  spool::Executor pool({.workers = workers});
  const auto hop = [&]() -> spool::Coroutine<> {
    for (int i = 0; i < task_count; ++i) co_await spool::resume_on(pool);
  };
  run.time(task_count, [&] { pool.spawn(hop).get(); });
}

void chains(Run& run) {
  spool::Executor pool({.workers = workers});
  run.time(chain_count * chain_length, [&] {
    for (int chain = 0; chain < chain_count; ++chain) {
      const spool::Promise<int> start(pool);
      spool::Task<int> last = start.task();
      for (int link = 0; link < chain_length; ++link) {
        last = last.then([](int value) { return value + 1; });
      }
      start.set_value(0);
      require(last.get() == chain_length);
    }
  });
}

void strand_posts(Run& run) {
  spool::Executor pool({.workers = workers});
  const spool::Strand strand(pool);
  int count = 0;
  run.time(task_count, [&] {
    for (int i = 0; i < task_count; ++i) strand.post([&count] { ++count; });
    pool.wait_idle();
  });
  require(count == task_count);
}

void bulk(Run& run, bool skewed) {
  spool::Executor pool({.workers = workers});
  run_items(run, skewed, [&](std::size_t count, auto item) { pool.bulk(count, item).get(); });
}

auto thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

/// Each holds a frame of its own, which the figure leaves out.
void sleepers(Run& run) {
  constexpr int count = 1'000'000;
  spool::Executor pool({.workers = workers});
  std::atomic<int> started = 0;
  const auto sleep = [&]() -> spool::Coroutine<> {
    ++started;
    co_await spool::delay(1h);
  };
  pool.spawn([]() -> spool::Coroutine<> { co_await spool::delay(1us); }).get();
  const auto threads_for_one = thread_count();
  std::vector<spool::Coroutine<>> frames;
  frames.reserve(count);
  for (int i = 0; i < count; ++i) frames.push_back(sleep());
  run.bytes(count, [&] {
    for (spool::Coroutine<>& frame : frames) pool.spawn(std::move(frame));
    while (started < count) std::this_thread::sleep_for(1ms);
  });
  require(thread_count() <= threads_for_one);
  pool.shutdown(spool::Pending::cancel);
}

const Cases composition_cases([] {
  add_case("hop", "spool", hops);
  add_case("chain", "spool", chains);
  add_case("strand", "spool", strand_posts);
  add_case("bulk_even", "spool", [](Run& run) { bulk(run, false); });
  add_case("bulk_skewed", "spool", [](Run& run) { bulk(run, true); });
  add_case("sleeper_bytes", "spool", sleepers);
});

}  // namespace
}  // namespace bench
