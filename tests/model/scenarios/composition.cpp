// Continuations, joins, promises, strands, bulk and coroutines: completion against attaching,
// cancelling against resuming, and shutdown against each.

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "model/support.hpp"

namespace spool::model {
namespace {

bool has_ended(const detail::TaskHandle& task) { return task.state() > TaskState::running; }
bool succeeded(const detail::TaskHandle& task) { return task.state() == TaskState::succeeded; }

detail::Place any_place(const Executor& pool, const Executor& other) {
  switch (choose(5)) {
    case 0: return pool;
    case 1: return other;
    case 2: return Strand(pool);
    case 3: return Strand(other);
    default: return Dispatcher::current();
  }
}

SPOOL_SCENARIO(a_continuation_is_attached_while_its_source_ends, .seeds = 10'000) {
  int written = 0;
  Count runs;
  Executor other(pool_options({}, 1));
  Executor pool(pool_options(one_of<std::optional<int>>(std::nullopt, 0)));
  const auto source = pool.submit([&] { return written = 1; });
  const auto after = source.then(any_place(pool, other), [&](int value) {
    ++runs;
    return written += value;
  });
  if (maybe()) SPOOL_CHECK(after.get() == 2);
  pool.shutdown();
  other.shutdown();
  SPOOL_CHECK(succeeded(after) && runs == 1 && written == 2);
}

SPOOL_SCENARIO(idle_comes_after_a_whole_chain, .seeds = 4'000) {
  int links = 0;
  Executor pool(pool_options());
  pool.submit([] {}).then([&] { ++links; }).finally([&](auto&) { ++links; });
  pool.wait_idle();
  SPOOL_CHECK(links == 2);
  check_idle(pool);
}

SPOOL_SCENARIO(a_continuation_is_cancelled_while_its_source_ends, .seeds = 10'000) {
  Count runs;
  Executor other(pool_options({}, 1));
  Executor pool(pool_options());
  const auto source = pool.submit([] {});
  const auto middle = source.then(any_place(pool, other), [&] { ++runs; });
  const auto last = middle.then([&] { ++runs; });
  {
    const Thread canceller(
        [&] { maybe() ? middle.cancel() : middle.set_priority(Priority::high); });
    last.wait();
  }
  source.get();
  SPOOL_CHECK(last.state() == middle.state() && runs == (succeeded(last) ? 2 : 0));
  Dispatcher::current().pump();
}

// Only the chain holds the source, so the next link frees it, on whichever thread ends that.
SPOOL_SCENARIO(a_link_is_queued_while_its_chain_is_changed, .seeds = 10'000) {
  Count runs;
  Executor other(pool_options({}, 1));
  Executor pool(pool_options());
  const Promise<> start(pool);
  Task<void> source = start.task().then([] {});
  const auto next = source.then(any_place(pool, other), [&] { ++runs; });
  {
    const Thread setter([&] { start.set_value(); });
    const bool branches = maybe();
    const auto branch = branches ? source.then([] {}) : Task<void>();
    source = {};
    if (maybe()) next.cancel();
    if (branches) branch.get();
  }
  next.wait();
  SPOOL_CHECK(runs == (succeeded(next) ? 1 : 0));
  pool.wait_idle();
  check_idle(pool);
  Dispatcher::current().pump();
}

SPOOL_SCENARIO(a_promise_is_set_cancelled_or_dropped_during_a_shutdown, .seeds = 10'000) {
  Count settings;
  Executor pool(pool_options());
  std::optional<Promise<int>> promise(pool);
  const auto task = promise->task();
  const auto after = task.finally([](Task<int>& ended) { return ended.snapshot().state; });
  const auto blocked = maybe() ? pool.submit([&] { task.wait(); }) : pool.submit([] {});
  {
    const Thread first([&, copy = *promise] { settings += maybe() && copy.set_value(1); });
    const Thread second([&, copy = *promise] { settings += maybe() && copy.set_value(2); });
    if (maybe()) promise.reset();
    if (maybe()) task.cancel();
    pool.shutdown(any_pending());
  }
  SPOOL_CHECK(has_ended(task) && has_ended(after) && has_ended(blocked));
  SPOOL_CHECK(settings == (task.snapshot().state == TaskState::succeeded ? 1 : 0));
}

SPOOL_SCENARIO(an_open_promise_holds_up_neither_idle_nor_another_executor, .seeds = 4'000) {
  Executor pool(pool_options());
  const Promise<> promise(pool);
  const auto work = pool.submit([] {});
  Executor other(pool_options({}, 1));
  const auto after = when_all(promise.task(), work).then(other, [](auto&) {});
  pool.wait_idle();
  SPOOL_CHECK(succeeded(work));
  other.shutdown();
  SPOOL_CHECK(after.state() == TaskState::cancelled && promise.set_value());
}

SPOOL_SCENARIO(when_all_ends_after_every_input, .seeds = 10'000) {
  int first_wrote = 0;
  int second_wrote = 0;
  const bool fails = maybe();
  Executor pool(pool_options());
  const auto first = pool.submit([&] {
    first_wrote = 1;
    if (fails) throw std::runtime_error("planned");
  });
  const auto second = pool.submit([&] { second_wrote = 1; });
  const auto all = when_all(first, second);
  const Thread other([&] {
    if (maybe()) maybe() ? static_cast<void>(all.cancel()) : pool.shutdown(any_pending());
  });
  all.wait();
  SPOOL_CHECK(has_ended(first) && has_ended(second));
  SPOOL_CHECK(second_wrote == (succeeded(second) ? 1 : 0) && first_wrote >= 0);
  SPOOL_CHECK((all.snapshot().state == TaskState::succeeded) ==
              (first.snapshot().state == TaskState::succeeded && succeeded(second)));
}

SPOOL_SCENARIO(when_any_names_an_input_that_has_ended, .seeds = 6'000) {
  Executor pool(pool_options());
  const std::vector tasks{pool.submit([] {}), pool.submit([] {})};
  const auto any = when_any(tasks);
  const Thread other([&] { maybe() && any.cancel(); });
  any.wait();
  if (succeeded(any)) SPOOL_CHECK(has_ended(tasks[any.get()]));
  pool.wait_idle();
  SPOOL_CHECK(succeeded(tasks[0]) && succeeded(tasks[1]));
}

SPOOL_SCENARIO(a_strand_orders_its_tasks, .seeds = 10'000) {
  std::vector<int> order;  // Plain, so two tasks at once are a race.
  Executor pool(pool_options({}, 2));
  const Strand strand(pool);
  strand.post([&] { order.push_back(1), Event().wait(a_moment()); });
  const auto second = strand.submit([&] { order.push_back(2); }, {any_priority()});
  {
    const Thread other([&] {
      maybe() ? static_cast<void>(second.cancel()) : strand.post([&] { order.reserve(8); });
    });
    strand.submit([&] { order.push_back(3); });
  }
  const Pending pending = any_pending();
  pool.shutdown(pending);
  SPOOL_CHECK(std::ranges::is_sorted(order) && has_ended(second));
  SPOOL_CHECK(pending == Pending::cancel || order.size() == (succeeded(second) ? 3U : 2U));
  check_idle(pool);
}

SPOOL_SCENARIO(bulk_calls_each_index_at_most_once, .seeds = 6'000) {
  std::vector<int> calls(4);
  const auto failing = static_cast<std::size_t>(choose(8));
  Executor pool(pool_options({}, 2));
  const auto task = pool.bulk(calls.size(), [&](std::size_t index) {
    SPOOL_CHECK(++calls[index] == 1);
    if (index == failing) throw std::runtime_error("planned");
  });
  const Thread other([&] {
    if (maybe()) maybe() ? static_cast<void>(task.cancel()) : pool.shutdown(any_pending());
  });
  task.wait();
  const bool all_called = std::ranges::count(calls, 1) == 4;
  if (task.snapshot().state == TaskState::succeeded) SPOOL_CHECK(all_called && failing >= 4);
  if (task.state() == TaskState::cancelled) SPOOL_CHECK(!all_called);
}

SPOOL_SCENARIO(shutdown_waits_for_a_promise_that_another_executor_sets, .seeds = 8'000) {
  Executor owner(pool_options({}, 1));
  Executor pool(pool_options());
  const Promise<int> promise(owner);
  const auto awaiting = pool.spawn([&]() -> Coroutine<int> { co_return co_await promise.task(); });
  const auto last = awaiting.finally([](auto&) {});
  const bool sets = maybe();
  if (sets) owner.post([&] { promise.set_value(1); });
  pool.shutdown();
  SPOOL_CHECK(awaiting.state() == (sets ? TaskState::succeeded : TaskState::cancelled));
  SPOOL_CHECK(last.state() == TaskState::succeeded);
  owner.wait_idle();
}

SPOOL_SCENARIO(a_coroutine_is_cancelled_while_it_is_resumed, .seeds = 15'000) {
  const Semaphore semaphore;
  int local = 0;
  Count consumed;
  Executor other(pool_options({}, 1));
  Executor pool(pool_options());
  const detail::Place place = any_place(pool, other);
  const auto task = pool.spawn([&]() -> Coroutine<> {
    ++local;
    if (maybe()) co_await resume_on(place);
    ++local;
    const Timeout timeout = maybe() ? Timeout::never() : Timeout(a_moment());
    consumed += co_await until(semaphore, timeout) == WaitResult::signalled;
    ++local;
    co_await until(Event());
  });
  {
    const Thread signaller([&] { semaphore.release(); });
    const PumpedThread canceller([&] {
      sleep_for(a_moment());
      maybe() ? static_cast<void>(task.cancel()) : pool.shutdown(Pending::cancel);
    });
    task.wait();
    SPOOL_CHECK(task.state() == TaskState::cancelled && local <= 3);
  }
  SPOOL_CHECK(semaphore.try_acquire() == (consumed == 0));
}

SPOOL_SCENARIO(a_cancelled_coroutine_outlasts_the_task_that_it_awaits, .seeds = 8'000) {
  Executor pool(pool_options());
  const auto task = pool.spawn([&]() -> Coroutine<int> {
    int in_frame = 0;
    const bool shielded = maybe();
    const auto inner = pool.submit([&, shielded](const CancelToken& token) {
      shielded ? SPOOL_CHECK(!token.wait(a_moment())) : static_cast<void>(token.wait());
      ++in_frame;
    });
    if (shielded) co_await shield(inner);
    co_await inner;
    co_return in_frame;
  });
  task.cancel();
  task.wait();
  SPOOL_CHECK(!succeeded(task) || task.get() == 1);
}

SPOOL_SCENARIO(a_coroutine_moves_to_a_place_that_is_going, .seeds = 8'000) {
  Count arrivals;
  Executor pool(pool_options());
  Executor other(pool_options({}, 1));
  Task<void> task;
  const auto visit = [&](detail::Place place) -> Coroutine<> {
    co_await resume_on(place);
    ++arrivals;
    co_await delay(a_moment());
  };
  if (maybe()) {
    task = pool.spawn(visit(other));
    other.shutdown();
    task.wait();
    SPOOL_CHECK(succeeded(task) == (arrivals == 1));
  } else {
    Thread([&] {
      task = pool.spawn(visit(Dispatcher::current()));
      Dispatcher::current().pump(a_moment());
    }).join();
    task.wait();
  }
  SPOOL_CHECK(succeeded(task) || task.snapshot().cancellation->reason == CancelReason::shutdown);
}

SPOOL_SCENARIO(one_of_two_waits_for_each_other_is_refused, .seeds = 6'000) {
  Count refusals;
  const Event known;
  Task<void> tasks[2];
  Executor pool(pool_options({}, 2));
  for (int index = 0; index < 2; ++index) {
    tasks[index] = pool.spawn([&, index]() -> Coroutine<> {
      co_await until(known);
      try {
        const Task<void> other = maybe() ? tasks[1 - index] : tasks[1 - index].then([] {});
        if (maybe()) other.wait();
        co_await other;
      } catch (const DeadlockError&) {
        ++refusals;
      }
    });
  }
  known.set();
  pool.wait_idle();
  SPOOL_CHECK(refusals == 1);
}

}  // namespace
}  // namespace spool::model
