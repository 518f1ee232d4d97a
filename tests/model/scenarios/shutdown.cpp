// Shutting an executor down, and destroying it.

#include <array>
#include <memory>
#include <optional>

#include "model/support.hpp"

namespace spool::model {
namespace {

SPOOL_SCENARIO(a_submit_is_refused_or_finished, .seeds = 20'000) {
  std::array<Probe, 2> probes;
  Executor pool(pool_options(one_of<std::optional<int>>(std::nullopt, 0, 1)));
  const Pending pending = any_pending();
  const Thread submitter([&] {
    for (Probe& probe : probes) {
      if (pending == Pending::cancel && maybe()) {
        probe.body = [](const CancelToken& token) { token.wait(); };
      }
      using enum Probe::Call;
      probe.submit(pool, {.dispatch = any_dispatch()}, one_of(submit, try_submit, submit_blocking));
    }
  });
  if (maybe()) sleep_for(a_moment());
  pool.shutdown(pending);
  check_idle(pool);
  for (const Probe& probe : probes) {
    SPOOL_CHECK(pending == Pending::cancel || probe.bodies_run == probe.replies_run);
  }
}

SPOOL_SCENARIO(two_threads_shut_down_at_once, .seeds = 15'000) {
  std::array<Probe, 2> probes;
  Executor pool(pool_options());
  for (Probe& probe : probes) probe.submit(pool, {.dispatch = any_dispatch()});
  const auto shut_down = [&] {
    pool.shutdown(any_pending());
    SPOOL_CHECK(probes[0].replies_run == 1 && probes[1].replies_run == 1);
  };
  const PumpedThread other(shut_down);
  shut_down();
}

SPOOL_SCENARIO(posts_and_callbacks_meet_a_shutdown, .seeds = 15'000) {
  Executor pool(pool_options());
  const Semaphore semaphore;
  Count consumed;
  int after_shutdown = 0;
  const Wait wait(pool, [&](WaitResult) { consumed += 1 + after_shutdown; });
  const Timer timer(pool, [&] { SPOOL_CHECK(after_shutdown == 0); });
  wait.arm(semaphore);
  if (maybe()) timer.arm(a_moment());
  const Pending pending = any_pending();
  pool.post([&](const CancelToken& token) {
    if (pending == Pending::cancel) token.wait();
  });
  Thread releaser([&] { semaphore.release(); });
  pool.shutdown(pending);
  after_shutdown = 1;
  releaser.join();
  SPOOL_CHECK(consumed + (semaphore.try_acquire() ? 1 : 0) == 1);
}

SPOOL_SCENARIO(a_reply_that_destroys_its_executor_outlasts_the_other_tasks, .seeds = 5'000) {
  int shared = 0;
  auto pool = std::make_unique<Executor>(pool_options());
  const auto destroy = [&](auto&) { pool.reset(), shared = -1; };
  pool->submit([] {}, destroy, {.dispatch = one_of(Dispatch::queued, Dispatch::synchronize)});
  const auto other = pool->submit([&] { sleep_for(a_moment()), ++shared; });
  if (maybe()) other.then([&] { ++shared; });
  while (pool) Dispatcher::current().pump(Timeout::never());
  other.wait();
  SPOOL_CHECK(shared == -1);
}

SPOOL_SCENARIO(a_task_or_reply_destroys_its_executor, .seeds = 10'000) {
  std::array<Probe, 2> probes;
  const Event submitted;
  auto pool = std::make_unique<Executor>(pool_options());
  const auto destroy = [&] {
    submitted.wait();
    pool.reset();
  };
  if (maybe()) {
    probes[0].body = [&](const CancelToken&) { destroy(); };
  } else {
    probes[0].reply = destroy;
  }
  CleanupGroup group;
  for (Probe& probe : probes) probe.submit(*pool, {.dispatch = any_dispatch(), .group = &group});
  submitted.set();
  group.close_members();
}

}  // namespace
}  // namespace spool::model
