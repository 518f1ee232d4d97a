// Submitting, waiting, and the three ways to deliver a reply.

#include <array>
#include <exception>
#include <memory>
#include <optional>
#include <stdexcept>

#include <spool/detail/wait_hook.hpp>

#include "model/support.hpp"
#include "os/futex.hpp"
#include "os/poller.hpp"

namespace spool::model {
namespace {

SPOOL_SCENARIO(each_task_ends_and_replies_once, .seeds = 20'000) {
  std::array<Probe, 3> probes;
  Executor pool(pool_options());
  for (Probe& probe : probes) probe.submit(pool, {any_priority(), any_dispatch()});
  if (maybe()) probes[2].task.set_priority(Priority::critical);
  if (maybe() && probes[1].task.wait(maybe() ? Timeout(a_moment()) : Timeout::never())) {
    probes[1].check_ended();
  }
  pool.wait_idle();
  check_idle(pool);
  for (const Probe& probe : probes) SPOOL_CHECK(probe.replies_run == 1);
  SPOOL_CHECK(pool.stats().succeeded == 3);
}

SPOOL_SCENARIO(a_pump_after_a_wait_finds_the_reply, .seeds = 10'000) {
  Probe probe;
  Executor pool(pool_options());
  probe.submit(pool);
  const Thread other([&] { SPOOL_CHECK(probe.task.get() == 42); });
  while (!probe.task.wait(a_moment())) sleep_for(20us);
  SPOOL_CHECK(Dispatcher::current().pump() == 1);
}

SPOOL_SCENARIO(posts_from_two_threads_wake_the_workers, .seeds = 10'000) {
  Semaphore done;
  Executor pool(pool_options());
  const auto post_two = [&] {
    for (int count = 0; count < 2; ++count) {
      pool.post([&] { done.release(); }, {any_priority()});
      if (maybe()) sleep_for(a_moment());
    }
  };
  const Thread other(post_two);
  post_two();
  for (int count = 0; count < 4; ++count) done.wait();
}

SPOOL_SCENARIO(two_workers_run_two_tasks_at_once, .seeds = 10'000) {
  os::Futex arrived{0};
  Executor pool(pool_options({}, 2));
  for (int count = 0; count < 2; ++count) {
    if (maybe()) sleep_for(a_moment());
    // spool cannot see this wait, so no spare makes up for a worker that was not woken.
    pool.post([&] {
      ++arrived;
      os::futex_wake(&arrived);
      while (arrived.load() == 1) os::futex_wait(arrived, 1);
    });
  }
  pool.wait_idle();
}

SPOOL_SCENARIO(a_result_dies_with_its_last_handle, .seeds = 10'000) {
  Executor pool(pool_options());
  auto result = std::make_shared<int>(42);
  const std::weak_ptr<int> watched = result;
  auto task = pool.submit([held = std::move(result)] { return held; });
  Thread other([copy = task] { SPOOL_CHECK(*copy.take() == 42); });
  SPOOL_CHECK(*task.take() == 42);
  task = {};
  other.join();
  SPOOL_CHECK(watched.expired());
}

SPOOL_SCENARIO(a_move_only_result_is_taken_after_the_reply, .seeds = 10'000) {
  Executor pool(pool_options());
  using Result = std::unique_ptr<int>;
  const auto task = pool.submit([] { return std::make_unique<int>(1); },
                                [](Task<Result>& ended) { ++*ended.get(); },
                                {.dispatch = one_of(Dispatch::synchronize, Dispatch::worker)});
  SPOOL_CHECK(*task.take() == 2);
}

SPOOL_SCENARIO(another_thread_takes_a_move_only_result, .seeds = 10'000) {
  Executor pool(pool_options());
  using Result = std::unique_ptr<int>;
  const auto task = pool.submit([] { return std::make_unique<int>(1); },
                                [](Task<Result>& ended) { ++*ended.get(); });
  wait_until_others_sleep();
  const Thread other([&] { SPOOL_CHECK(*task.take() == 2); });
  pool.wait_idle();
}

SPOOL_SCENARIO(a_task_waits_for_another, .seeds = 15'000) {
  Probe parent;
  Probe child;
  Event child_ran;
  Executor pool(pool_options());
  child.body = [&](const CancelToken&) { child_ran.set(); };
  parent.body = [&](const CancelToken&) {
    child.submit(pool, {.dispatch = any_dispatch()});
    if (maybe()) child_ran.wait();
    if (child.task.wait(maybe() ? Timeout(a_moment()) : Timeout::never())) child.check_ended();
  };
  parent.submit(pool, {.dispatch = any_dispatch()});
  if (maybe()) parent.task.wait();
  pool.wait_idle();
  check_idle(pool);
}

SPOOL_SCENARIO(a_cycle_of_waits_throws, .seeds = 5'000) {
  std::array<Task<void>, 2> tasks;
  Event both_known;
  Count refused;
  Executor pool(pool_options());
  for (std::size_t self = 0; self < 2; ++self) {
    tasks[self] = pool.submit([&, self] {
      both_known.wait();
      try {
        tasks[1 - self].wait();
      } catch (const DeadlockError&) {
        ++refused;
      }
    });
  }
  both_known.set();
  pool.wait_idle();
  SPOOL_CHECK(refused >= 1);
}

SPOOL_SCENARIO(a_reply_waits_while_a_worker_is_held, .seeds = 15'000) {
  std::array<Probe, 3> probes;
  Executor pool(pool_options());
  probes[0].reply = [&] { probes[2].task.wait(); };
  for (Probe& probe : probes) probe.submit(pool, {.dispatch = Dispatch::synchronize});
  if (maybe()) probes[1].task.wait();
  pool.wait_idle();
}

SPOOL_SCENARIO(a_reply_thread_ends, .seeds = 10'000) {
  Probe probe;
  probe.reply_may_be_dropped = true;
  Executor pool(pool_options());
  Event submitted;
  const Thread other([&] {
    probe.submit(pool, {.dispatch = any_dispatch(), .reply_on = Dispatcher::current()});
    submitted.set();
    if (maybe()) Dispatcher::current().pump(a_moment());
  });
  submitted.wait();
  pool.wait_idle();
  check_idle(pool);
}

SPOOL_SCENARIO(a_reply_goes_to_a_worker_or_a_spare, .seeds = 10'000) {
  Probe probe;
  Event release;
  Executor pool(pool_options({}, 1));
  if (maybe()) pool.post([&] { release.wait(); });
  const Dispatcher worker = pool.submit([] { return Dispatcher::current(); }).get();
  release.set();
  probe.submit(pool, {.dispatch = any_dispatch(), .reply_on = worker});
  pool.wait_idle();
}

SPOOL_SCENARIO(a_foreign_loop_hears_of_every_reply, .seeds = 20'000) {
  std::array<Probe, 2> probes;
  const Dispatcher dispatcher = Dispatcher::current();
  os::Flag announced;
  Executor pool(pool_options());
  for (Probe& probe : probes) {
    probe.submit(pool, {.dispatch = one_of(Dispatch::queued, Dispatch::synchronize)});
  }
  os::Poller loop;
  const bool by_descriptor = maybe();
  if (!by_descriptor) dispatcher.on_ready([&] { announced.raise(); });
  loop.watch_always(by_descriptor ? dispatcher.fd() : announced.fd(), 0);
  std::array<os::Poller::Event, os::Poller::batch> events;
  while (probes[0].replies_run + probes[1].replies_run < 2) {
    loop.wait(events);
    announced.lower();
    dispatcher.pump();
  }
  dispatcher.on_ready(nullptr);
}

// As a body does that calls TThread.Synchronize while Pascal's main thread waits for it.
SPOOL_SCENARIO(a_waiting_thread_serves_its_hook, .seeds = 10'000) {
  std::array<Probe, 2> probes;
  const Semaphore requests;
  const Semaphore answers;
  detail::set_wait_hook([&](detail::WaitStage stage) {
    while (stage != detail::WaitStage::ends && requests.try_acquire()) answers.release();
  });
  Executor pool(pool_options());
  for (Probe& probe : probes) {
    probe.body = [&, home = Dispatcher::current()](const CancelToken&) {
      requests.release();
      detail::wake_wait_hook(home);
      answers.wait();
    };
    probe.submit(pool, {.dispatch = any_dispatch()});
  }
  if (maybe()) probes[1].task.wait();
  pool.wait_idle();
  detail::set_wait_hook(nullptr);
}

SPOOL_SCENARIO(a_failure_is_read_or_else_reported_once, .seeds = 10'000) {
  Count reports;
  Count reads;
  ExecutorOptions options = pool_options();
  options.on_unobserved = [&](const std::exception_ptr&) { ++reports; };
  const auto maybe_read = [&](const Task<void>& task) {
    if (choose(3) == 0 && task.snapshot().error) ++reads;
  };
  std::optional<Thread> other;
  {
    Executor pool(options);
    const auto body = [] { throw std::runtime_error("on purpose"); };
    const Task<void> task =
        maybe() ? pool.submit(body) : pool.submit(body, maybe_read, {.dispatch = any_dispatch()});
    other.emplace([&, task] {
      if (maybe()) task.wait();
      maybe_read(task);
    });
    maybe_read(task);
  }
  other.reset();
  SPOOL_CHECK(reports == (reads == 0 ? 1 : 0));
}

SPOOL_SCENARIO(tasks_and_replies_wait_across_executors, .seeds = 10'000) {
  Probe outer;
  Probe inner;
  Executor second(pool_options({}, 1));
  Executor first(pool_options({}, 1));
  const auto use_second = [&] {
    inner.submit(second, {.dispatch = any_dispatch(), .reply_on = Dispatcher::current()});
    inner.task.wait();
    if (outer.replies_run == 0 && maybe()) second.wait_idle();
  };
  if (maybe()) {
    outer.body = [&](const CancelToken&) { use_second(); };
  } else {
    outer.reply = use_second;
  }
  inner.reply_may_be_dropped = true;
  outer.submit(first, {.dispatch = any_dispatch()});
  if (maybe()) outer.task.wait();
}

SPOOL_SCENARIO(actions_on_return_come_before_the_end, .seeds = 5'000) {
  Probe probe;
  int actions = 0;
  Executor pool(pool_options());
  probe.body = [&](const CancelToken&) { this_callback::on_return([&] { ++actions; }); };
  probe.submit(pool);
  probe.task.wait();
  SPOOL_CHECK(actions == 1);
}

}  // namespace
}  // namespace spool::model
