// What a cancellation must reach and what it must wait for, and the ways into and out of a chain.

#include <coroutine>
#include <memory>
#include <stdexcept>
#include <vector>

#include "model/support.hpp"

namespace spool::model {
namespace {

detail::Place some_place(const Executor& pool) {
  const detail::Place places[] = {pool, Strand(pool), Dispatcher::current()};
  return places[choose(3)];
}

/// Each body writes `shared`, and one of them returns only if it is cancelled.
Task<void> endless_chain(Executor& pool, const detail::Place& place, int& shared) {
  const auto link = [&shared, endless = choose(3)](int index) {
    return [&shared, waits = index == endless](const CancelToken& token) {
      if (waits) token.wait();
      ++shared;
      token.throw_if_cancelled();
    };
  };
  const TaskOptions options{.token = maybe() ? CancelSource().token() : CancelToken()};
  return pool.submit(link(0), options).then(place, link(1), options).then(pool, link(2));
}

SPOOL_SCENARIO(a_cancelled_await_stops_and_outlasts_its_whole_chain, .seeds = 10'000) {
  Executor pool(pool_options());
  const detail::Place place = some_place(pool);
  const auto task = pool.spawn([&]() -> Coroutine<> {
    int in_frame = 0;
    co_await endless_chain(pool, place, in_frame);
  });
  const Thread canceller([&] { sleep_for(a_moment()), task.cancel(); });
  task.wait();
  SPOOL_CHECK(task.state() == TaskState::cancelled);
  pool.wait_idle();
  Dispatcher::current().pump();
}

SPOOL_SCENARIO(when_all_stops_and_outlasts_a_chain_that_is_cancelled, .seeds = 10'000) {
  int shared = 0;
  Executor pool(pool_options());
  const Promise<> sibling(pool);
  const auto chain = endless_chain(pool, some_place(pool), shared);
  const Thread canceller([&] {
    sleep_for(a_moment());
    (maybe() ? chain : sibling.task()).cancel();
  });
  when_all(chain, sibling.task()).wait();
  shared = 0;
  pool.wait_idle();
  SPOOL_CHECK(shared == 0);
  Dispatcher::current().pump();
}

SPOOL_SCENARIO(a_finally_runs_once_however_its_await_is_cancelled, .seeds = 10'000) {
  Count cleaned;
  Executor pool(pool_options());
  const Event ready;
  const detail::Place place = some_place(pool);
  const auto task = pool.spawn([&]() -> Coroutine<> {
    int in_frame = 0;
    const auto clean = [&](auto&) { ++in_frame, ++cleaned; };
    auto chain = endless_chain(pool, pool, in_frame).finally(place, clean).finally(clean);
    if (maybe()) chain = std::move(chain).then([] {});
    ready.set();
    co_await chain;
  });
  const Thread canceller([&] { ready.wait(), task.cancel(); });
  task.wait();
  SPOOL_CHECK(cleaned == 2);
  pool.wait_idle();
  Dispatcher::current().pump();
}

SPOOL_SCENARIO(a_shutdown_that_cancels_runs_a_finally_after_its_chain, .seeds = 8'000) {
  int shared = 0;
  Executor pool(pool_options());
  const auto last =
      endless_chain(pool, some_place(pool), shared).finally(some_place(pool), [&](auto&) {
        shared = -1;
      });
  pool.shutdown(Pending::cancel);
  SPOOL_CHECK(shared == -1 && last.state() == TaskState::succeeded);
  Dispatcher::current().pump();
}

SPOOL_SCENARIO(a_cancelled_await_outlasts_the_inputs_of_when_any, .seeds = 10'000) {
  Executor pool(pool_options());
  const Event ready;
  const auto task = pool.spawn([&]() -> Coroutine<> {
    int left = 0;
    int right = 0;
    const auto plain = pool.submit([&] { ++left; });
    const auto chain = pool.submit([&] { ++right; }).then([&] { ++right; });
    const auto any = when_any(plain, chain);
    ready.set();
    co_await any;
    co_await when_all(plain, chain);
  });
  ready.wait();
  maybe() ? static_cast<void>(task.cancel()) : pool.shutdown(Pending::cancel);
  task.wait();
}

SPOOL_SCENARIO(every_wait_stops_and_outlasts_a_chain_that_is_cancelled, .seeds = 10'000) {
  int shared = 0;
  Executor pool(pool_options());
  const Promise<> rival(pool);
  const int way = choose(6);
  // Once the rival has won, nobody waits for the chain, so an endless step here would never end.
  const auto on_a_worker = [&] { return maybe() ? detail::Place(pool) : Strand(pool); };
  const auto chain = endless_chain(pool, way == 3 ? on_a_worker() : some_place(pool), shared);
  const Thread canceller([&] { sleep_for(a_moment()), chain.cancel(); });
  if (way == 0) chain.wait();
  if (way == 4) pool.submit([&] { chain.wait(); }).get();
  if (way == 5) {
    const Event called;
    const Wait wait(pool, [&](WaitResult) { called.set(); });
    wait.arm(chain);
    if (maybe()) wait.arm(chain);
    called.wait();
  }
  if (way == 1) pool.spawn([&]() -> Coroutine<> { co_await until(chain); }).get();
  if (way == 2) chain.finally([&](auto&) { ++shared; }).get();
  if (way == 3) {
    const auto any = when_any(chain, rival.task());
    const Thread setter([&] { maybe() && rival.set_value(); });
    if (any.get() == 1) chain.wait();
  }
  rival.set_value();
  shared = 0;
  pool.wait_idle();
  SPOOL_CHECK(shared == 0);
  Dispatcher::current().pump();
}

// The first link is a step of this thread, so only a wait here can run it.
SPOOL_SCENARIO(a_cancelled_chain_is_stopped_under_its_waiter, .bound = 1) {
  Executor pool(pool_options(std::nullopt, 1));
  CleanupGroup group;
  const Promise<> start(pool);
  const auto chain =
      start.task()
          .then(Dispatcher::current(), [](const CancelToken& token) { token.wait(); })
          .then([] {}, {.group = &group});
  start.set_value();
  wait_until_others_sleep();
  const Thread canceller([&] { chain.cancel(); });
  maybe() ? static_cast<void>(chain.wait()) : group.close_members(Pending::cancel);
  SPOOL_CHECK(pool.stats().running == 0);
  Dispatcher::current().pump();
}

SPOOL_SCENARIO(a_close_stops_and_outlasts_the_whole_chain_of_a_member, .seeds = 10'000) {
  int shared = 0;
  Executor pool(pool_options());
  CleanupGroup group;
  const auto member = endless_chain(pool, some_place(pool), shared).then([] {}, {.group = &group});
  member.then([&] { ++shared; }).finally(some_place(pool), [&](auto&) { shared = -1; });
  const Thread canceller([&] {
    sleep_for(a_moment());
    maybe() ? group.cancel() : static_cast<void>(member.cancel());
  });
  group.close_members(Pending::cancel);
  SPOOL_CHECK(shared == -1);
  pool.wait_idle();
  Dispatcher::current().pump();
}

SPOOL_SCENARIO(a_close_outlasts_the_links_before_a_member_that_has_ended, .seeds = 10'000) {
  int shared = 0;
  Executor pool(pool_options());
  CleanupGroup group;
  const auto member = endless_chain(pool, some_place(pool), shared).then([] {}, {.group = &group});
  const Thread canceller([&] { sleep_for(a_moment()), member.cancel(); });
  group.close_members(Pending::cancel);
  shared = 0;
  pool.wait_idle();
  SPOOL_CHECK(shared == 0);
  Dispatcher::current().pump();
}

SPOOL_SCENARIO(no_finally_outlives_a_close_by_an_earlier_link, .seeds = 4'000) {
  int shared = 0;
  Executor pool(pool_options());
  CleanupGroup group;
  const Promise<> start(pool);
  {
    const auto close = [&] { group.close_members(Pending::cancel), shared = -1; };
    const auto closer = start.task().then(some_place(pool), close, {.group = &group});
    const auto other = pool.submit([&] { ++shared; });
    when_all(closer, other).finally(some_place(pool), [&](auto&) { ++shared; });
  }
  start.set_value();
  pool.wait_idle();
  Dispatcher::current().pump();
  SPOOL_CHECK(shared == -1);
}

SPOOL_SCENARIO(a_shared_link_is_waited_for_and_left_alone, .seeds = 8'000) {
  int shared = 0;
  Executor pool(pool_options());
  const auto first = pool.submit([&] { ++shared; });
  const auto middle = first.then([] {});
  const auto last = middle.finally([](auto&) {});
  const Thread canceller([&] { middle.cancel(), maybe() && last.cancel(); });
  (maybe() ? when_all(last).wait() : last.wait());
  SPOOL_CHECK(shared == 1 && !first.snapshot().cancellation);
}

SPOOL_SCENARIO(branches_that_are_cancelled_at_once_share_their_first_link, .seeds = 8'000) {
  int shared = 0;
  Executor pool(pool_options());
  auto first = pool.submit([&] { ++shared; }).then([&] { ++shared; });
  auto left = first.then([] {});
  auto right = std::move(first).then([] {});
  const Thread canceller([&] { left.cancel(), left = {}; });
  right.cancel();
  when_all(std::move(right)).wait();
  shared = 0;
  pool.wait_idle();
  SPOOL_CHECK(shared == 0);
}

// A canceller sets flags first and withdraws tasks afterwards.
SPOOL_SCENARIO(a_step_does_not_start_once_its_cancellation_has_been_seen, .seeds = 10'000) {
  Count runs;
  const CancelSource source;
  Executor pool(pool_options());
  const Promise<> start(pool);
  const auto task = start.task().then(some_place(pool), [&] { ++runs; }, {.token = source.token()});
  const Thread canceller([&] { maybe() ? source.cancel() : task.cancel(); });
  const bool seen = source.cancelled() || task.snapshot().cancellation.has_value();
  start.set_value();
  task.wait();
  SPOOL_CHECK(!seen || runs == 0);
  Dispatcher::current().pump();
}

// Only a shutdown can reach a join that when_all has not yet returned.
SPOOL_SCENARIO(a_join_that_is_cancelled_while_it_is_made_cancels_its_inputs, .seeds = 10'000) {
  Executor other(pool_options({}, 1));
  Executor pool(pool_options({}, 1));
  const Promise<> at_home(pool);
  at_home.set_value();
  const Event go;
  const auto elsewhere = other.spawn([&]() -> Coroutine<> { co_await until(go); });
  const Thread closer([&] { pool.shutdown(Pending::cancel); });
  const auto all = when_all(at_home.task(), elsewhere);
  if (all.snapshot().cancellation) elsewhere.wait();
  go.set();
  all.wait();
}

SPOOL_SCENARIO(no_step_runs_without_its_owner, .seeds = 6'000) {
  auto owner = std::make_shared<int>();
  int* const used = owner.get();
  const std::weak_ptr<int> watched = owner;
  const Semaphore semaphore;
  Count consumed;
  Executor pool(pool_options());
  const TaskOptions options{.reply_while = owner};
  const auto steps = [&]() -> Coroutine<> {
    SPOOL_CHECK(!watched.expired());
    co_await until(semaphore);
    ++consumed, ++*used;
  };
  const auto task = pool.spawn(steps, options).then([&] { ++*used; }, options);
  const Thread dropper([&] { owner.reset(); });
  semaphore.release();
  task.wait();
  SPOOL_CHECK(semaphore.try_acquire() == (consumed == 0));
}

SPOOL_SCENARIO(each_exception_of_a_bulk_is_thrown_or_reported, .seeds = 4'000) {
  Count thrown;
  Count reported;
  ExecutorOptions options = pool_options({}, 2);
  options.on_unobserved = [&](const std::exception_ptr&) { ++reported; };
  Executor pool(options);
  const auto task = pool.bulk(3, [&](std::size_t) {
    ++thrown, step();
    throw std::runtime_error("planned");
  });
  task.wait();
  SPOOL_CHECK(task.snapshot().error && reported == thrown - 1);
}

/// Another library's awaiter, whose executor resumes the coroutine or destroys it.
struct HandOver {
  bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> waiter) const {
    other.post(
        [waiter, &value = written] { ++value, maybe() ? waiter.resume() : waiter.destroy(); });
  }
  void await_resume() const noexcept {}

  Executor& other;
  int& written;
};

SPOOL_SCENARIO(another_library_resumes_a_coroutine_while_it_suspends, .seeds = 6'000) {
  Executor other(pool_options({}, 1));
  Executor pool(pool_options());
  const auto visit = [&]() -> Coroutine<> {
    int in_frame = 0;
    co_await HandOver{other, in_frame};
    SPOOL_CHECK(in_frame == 1);
  };
  const auto task =
      maybe() ? pool.spawn(visit) : pool.spawn(when_all(visit(), visit())).then([](auto&) {});
  if (maybe()) task.cancel();
  pool.shutdown(any_pending());
  SPOOL_CHECK(task.state() == TaskState::succeeded || task.state() == TaskState::cancelled);
}

}  // namespace
}  // namespace spool::model
