#include <filesystem>
#include <numeric>
#include <optional>
#include <thread>
#include <vector>

#include <asio/co_spawn.hpp>
#include <asio/strand.hpp>
#include <asio/use_awaitable.hpp>
#include <asio/use_future.hpp>
#include <spool/spool.hpp>

#include "adapters/loops.hpp"

namespace spool::test {
namespace {

struct LoopKind {
  const char* name;
  std::unique_ptr<Loop> (*make)();
};

void PrintTo(const LoopKind& kind, std::ostream* out) { *out << kind.name; }

template <class Kind>
std::unique_ptr<Loop> make_loop() {
  return std::make_unique<Kind>();
}

class Adapter : public testing::TestWithParam<LoopKind> {
 protected:
  void run_until(const bool& done) {
    while (!done) loop->turn();
  }
  /// True if the loop comes to rest, as one that polls or spins does not.
  bool settles() {
    for (int turn = 0; turn < 10; ++turn) {
      if (!loop->poll()) return true;
    }
    return false;
  }

  std::unique_ptr<Loop> loop = GetParam().make();
  std::shared_ptr<void> adapter = loop->adapt();
  Dispatcher here = Dispatcher::current();
};

TEST_P(Adapter, DeliversEveryReplyInOrderOnTheLoopsThread) {
  for (const Dispatch dispatch : {Dispatch::queued, Dispatch::synchronize}) {
    Executor pool({.workers = 1});
    std::vector<int> expected(500);
    std::iota(expected.begin(), expected.end(), 0);
    std::vector<int> seen;
    bool done = false;
    for (const int number : expected) {
      pool.submit([number] { return number; },
                  [&](Task<int>& task) {
                    EXPECT_TRUE(here.is_current());
                    seen.push_back(task.get());
                    done = seen.size() == expected.size();
                  },
                  {.dispatch = dispatch});
    }
    run_until(done);
    EXPECT_EQ(seen, expected);
  }
}

TEST_P(Adapter, WakesTheLoopForEachReplyOfAChain) {
  Executor pool({.workers = 2});
  int left = 500;
  bool done = false;
  std::function<void(Task<void>&)> next = [&](Task<void>&) {
    done = --left == 0;
    if (!done) pool.submit([] {}, next);
  };
  pool.submit([] {}, next);
  run_until(done);
  EXPECT_EQ(left, 0);
}

TEST_P(Adapter, LeavesTheLoopAtRestWhenNothingIsDue) {
  EXPECT_TRUE(settles());
  bool done = false;
  here.post([&] { done = true; });
  run_until(done);
  EXPECT_TRUE(settles());
}

TEST_P(Adapter, RepliesLeftByOneAdapterGoToTheNext) {
  bool done = false;
  here.post([&] { done = true; });
  adapter.reset();
  EXPECT_TRUE(settles());
  EXPECT_FALSE(done);
  adapter = loop->adapt();
  run_until(done);
}

TEST_P(Adapter, AReplyMayDestroyIt) {
  bool destroyed = false;
  here.post([&] {
    adapter.reset();
    destroyed = true;
  });
  run_until(destroyed);
  here.post([] {});
  EXPECT_TRUE(settles());
  EXPECT_EQ(here.pump(), 1);
}

TEST_P(Adapter, SeveralShareALoop) {
  const auto second = loop->adapt();
  int runs = 0;
  for (int round = 0; round < 2; ++round) {
    bool done = false;
    here.post([&] { done = ++runs > 0; });
    run_until(done);
    adapter.reset();
  }
  EXPECT_EQ(runs, 2);
}

// libuv's loop may not be run from its own callback.
class NestingAdapter : public Adapter {};

TEST_P(NestingAdapter, RepliesGoOnUnderAModalLoop) {
  std::vector<int> order;
  bool behind = false;
  bool later = false;
  bool done = false;
  here.post([&] {
    run_until(behind);
    std::thread([&] { here.post([&] { later = true; }); }).join();
    run_until(later);
    order.push_back(2);
    done = true;
  });
  here.post([&] {
    order.push_back(1);
    behind = true;
  });
  run_until(done);
  EXPECT_EQ(order, (std::vector{1, 2}));
}

TEST_P(Adapter, GivesItsDescriptorBack) {
  const auto descriptors = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = descriptors();
  for (int round = 0; round < 20; ++round) {
    adapter = loop->adapt();
    EXPECT_TRUE(settles());
  }
  EXPECT_EQ(descriptors(), before);
}

const LoopKind qt{"Qt", make_loop<QtLoop>};
const LoopKind glib{"GLib", make_loop<GLibLoop>};
const LoopKind libuv{"Uv", make_loop<UvLoop>};
const LoopKind asio_loop{"Asio", make_loop<AsioLoop>};
INSTANTIATE_TEST_SUITE_P(Loops, Adapter, testing::Values(qt, glib, libuv, asio_loop));
INSTANTIATE_TEST_SUITE_P(Loops, NestingAdapter, testing::Values(qt, glib, asio_loop));

TEST(AsioAdapter, MayOutliveItsContext) {
  std::optional<asio::io_context> context(std::in_place);
  AsioAdapter adapter(*context);
  Dispatcher::current().post([] {});
  context.reset();
  adapter.close();
  EXPECT_EQ(Dispatcher::current().pump(), 1);
}

TEST(AsioExecutor, RunsAsiosWorkOnAWorker) {
  Executor pool({.workers = 1});
  const auto worker = pool.submit(std::this_thread::get_id).get();
  std::vector<std::thread::id> threads;
  const auto note = [&] { threads.push_back(std::this_thread::get_id()); };
  asio::post(pool, [&, move_only = std::make_unique<int>()] { note(); });
  asio::post(asio::make_strand(AsioExecutor(pool)), note);
  const auto coroutine = [&]() -> asio::awaitable<void> {
    co_await asio::post(pool, asio::use_awaitable);
    note();
  };
  asio::co_spawn(AsioExecutor(pool), coroutine, asio::use_future).get();
  pool.wait_idle();
  EXPECT_EQ(threads, std::vector(3, worker));
}

TEST(AsioCoroutine, AwaitsATaskAndGoesOnInItsContext) {
  Executor pool({.workers = 1});
  asio::io_context context;
  const Promise<int> promise(pool);
  const auto coroutine = [&]() -> asio::awaitable<int> {
    const Task<int> task = promise.task();
    co_await async_wait(task, asio::use_awaitable);
    EXPECT_TRUE(context.get_executor().running_in_this_thread());
    co_return task.get();
  };
  auto result = asio::co_spawn(context, coroutine, asio::use_future);
  context.poll();
  promise.set_value(7);
  context.run();
  EXPECT_EQ(result.get(), 7);
}

TEST(AsioCoroutine, GoesWithItsContextWhileItAwaitsATask) {
  Executor pool({.workers = 1});
  const Promise<> promise(pool);
  std::weak_ptr<int> frame;
  const auto coroutine = [&]() -> asio::awaitable<void> {
    const auto local = std::make_shared<int>();
    frame = local;
    const Task<void> task = promise.task();
    co_await async_wait(task, asio::use_awaitable);
    ADD_FAILURE() << "it was resumed";
  };
  {
    asio::io_context context;
    asio::co_spawn(context, coroutine, [](const std::exception_ptr&) {});
    context.poll();
    EXPECT_FALSE(frame.expired());
  }
  EXPECT_TRUE(frame.expired());
  promise.set_value();
}

TEST(AsioExecutor, NeverRefusesAStrand) {
  std::optional<Executor> pool(ExecutorOptions{.workers = 1, .queue_capacity = 0});
  const auto strand = asio::make_strand(AsioExecutor(*pool));
  int runs = 0;
  pool->post([&] {
    asio::post(strand, [&] {
      // It ends only once the shutdown has begun.
      while (true) {
        try {
          pool->post([] {});
        } catch (const QueueFull&) {
          std::this_thread::yield();
        } catch (const ShutDown&) {
          break;
        }
      }
      asio::post(strand, [&] { ++runs; });
    });
  });
  pool->shutdown();
  EXPECT_EQ(runs, 1);
  pool.reset();
  asio::post(strand, [&] { ++runs; });
  EXPECT_EQ(runs, 1);
}

TEST(GLibAdapter, UsesTheThreadsDefaultContext) {
  GMainContext* const context = g_main_context_new();
  g_main_context_push_thread_default(context);
  bool done = false;
  {
    const GLibAdapter adapter;
    Dispatcher::current().post([&] { done = true; });
    g_main_context_iteration(context, FALSE);
  }
  g_main_context_pop_thread_default(context);
  g_main_context_unref(context);
  EXPECT_TRUE(done);
}

}  // namespace
}  // namespace spool::test
