// What a waiting thread runs, and that it is told of each change that ends its wait.

#include <array>
#include <optional>
#include <vector>

#include "model/support.hpp"

namespace spool::model {
namespace {

ExecutorOptions with_spares(int max_spares, int workers = one_of(1, 2)) {
  ExecutorOptions options = pool_options({}, workers);
  options.max_spares = max_spares;
  return options;
}

SPOOL_SCENARIO(what_a_body_posted_runs_before_its_reply, .seeds = 10'000) {
  std::array<Probe, 2> probes;
  std::array<int, 2> posts_run{};
  Executor pool(pool_options());
  CleanupGroup group;
  const Dispatcher ui = Dispatcher::current();
  for (std::size_t index = 0; index < probes.size(); ++index) {
    int& count = posts_run.at(index);
    probes.at(index).body = [&count, ui](const CancelToken&) {
      for (int post = 0; post < 2; ++post)
        ui.post([&count, post] { SPOOL_CHECK(count++ == post); });
    };
    probes.at(index).reply = [&count] { SPOOL_CHECK(count == 2); };
    probes.at(index).submit(
        pool, {.dispatch = one_of(Dispatch::queued, Dispatch::synchronize), .group = &group});
  }
  if (maybe()) probes[1].task.wait();
  if (maybe()) ui.pump(a_moment());
  maybe() ? group.close_members(Pending::run) : pool.shutdown();
}

Coroutine<> submit_later(Executor& pool, detail::Place place) {
  if (maybe()) co_await delay(a_moment());
  co_await resume_on(place);
  co_await pool.submit([] {});
}

SPOOL_SCENARIO(workers_wait_for_composed_tasks_with_no_spare_left, .seeds = 20'000) {
  Count finished;
  Executor other(pool_options({}, 1));
  Executor pool(with_spares(one_of(0, 0, 1)));
  const Strand strand(pool);
  const auto make = [&]() -> Task<void> {
    switch (choose(6)) {
      case 0: return strand.submit([] {});
      case 1: return pool.submit([] {}).then(strand, [] {});
      case 2: return other.submit([] {}).then(pool, [] {});
      case 3: return when_all(std::vector{pool.submit([] {}), strand.submit([] {})});
      case 4: return when_any(std::vector{pool.submit([] {})}).then([](auto&) {});
      default: return pool.spawn(submit_later(pool, maybe() ? detail::Place(other) : strand));
    }
  };
  for (int count = 0; count < 3; ++count) pool.post([&] { make().get(), ++finished; });
  pool.wait_idle();
  SPOOL_CHECK(finished == 3);
}

SPOOL_SCENARIO(a_shutdown_leaves_a_promise_that_a_helper_will_set, .seeds = 5'000) {
  Executor pool(with_spares(0, 1));
  const Promise<> promise(pool);
  const Task<void> setter = pool.spawn([promise]() -> Coroutine<> {
    co_await delay(a_moment());
    SPOOL_CHECK(promise.set_value());
  });
  pool.post([&] { setter.wait(); });
  pool.shutdown();
}

SPOOL_SCENARIO(a_shutdown_cancels_the_promise_that_holds_every_worker, .seeds = 20'000) {
  Executor other(pool_options({}, 1));
  Executor pool(with_spares(one_of(0, 0, 1)));
  const Strand strand(pool);
  const Promise<> never(pool);
  const auto wait = [&] { never.task().wait(); };
  for (int count = 1 + choose(4); count > 0; --count) {
    if (maybe()) sleep_for(a_moment());
    switch (choose(8)) {
      case 0: pool.post([] {}); break;
      case 1: pool.submit([] {}).then([] {}); break;
      case 2: other.submit([] {}).then(strand, [] {}); break;
      case 3: strand.post(wait); break;
      case 4: pool.post([&] { never.task().finally([](auto&) {}).wait(); }); break;
      case 5: pool.spawn([&]() -> Coroutine<> { co_await until(never.task(), a_moment()); }); break;
      default: pool.post(wait);
    }
  }
  pool.shutdown();
}

SPOOL_SCENARIO(a_destructor_runs_only_the_step_that_its_callback_needs, .seeds = 10'000) {
  bool destroying = false;
  Executor pool(pool_options());
  const Dispatcher ui = Dispatcher::current();
  const Task<void> source = pool.submit([] {});
  source.then(ui, [&] { SPOOL_CHECK(!destroying); });
  const auto callback = [&] {
    const Task<void> step = source.then(ui, [] {});
    maybe() ? step.get() : pool.spawn([step]() -> Coroutine<> { co_await step; }).get();
  };
  {
    const Timer timer(pool, callback);
    timer.arm(0s);
    sleep_for(a_moment());
    destroying = true;
  }
  destroying = false;
  pool.wait_idle();
}

SPOOL_SCENARIO(a_drain_hears_that_only_promises_are_left, .seeds = 15'000) {
  Executor other(pool_options({}, 1));
  Executor pool(pool_options({}, 1));
  std::optional<Promise<>> promise;
  const auto open = [&] { return promise.emplace(other).task(); };
  // Nothing in `pool` changes when the task of `other` ends.
  const Task<void> slow = other.submit([] { sleep_for(a_moment()); });
  const Task<void> source = maybe() ? slow.then(open) : when_all(std::vector{slow, open()});
  const Task<void> last = source.then(pool, [] {});
  if (maybe()) {
    pool.wait_idle();
    SPOOL_CHECK(last.state() == TaskState::queued);
  }
  pool.shutdown();
  SPOOL_CHECK(last.state() == TaskState::cancelled);
  other.shutdown();
}

SPOOL_SCENARIO(an_executor_with_no_thread_left_is_reported, .seeds = 5'000) {
  const Event reported;
  Count in_handler;
  {
    ExecutorOptions options = with_spares(0);
    options.stall_after = 2ms;
    options.on_stall = [&](const Stall&) { ++in_handler, reported.set(), --in_handler; };
    Executor pool(options);
    for (int count = 0; count <= pool.workers(); ++count) pool.post([&] { reported.wait(); });
    reported.wait();
  }
  SPOOL_CHECK(in_handler == 0);
}

}  // namespace
}  // namespace spool::model
