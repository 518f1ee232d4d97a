// Waits, timers and work, and the events and semaphores that they watch.

#include <memory>

#include "model/support.hpp"
#include "os/poller.hpp"

namespace spool::model {
namespace {

SPOOL_SCENARIO(idle_comes_after_the_callback_of_a_wait_on_a_task, .seeds = 15'000) {
  Executor pool(pool_options());
  Count calls;
  const Wait wait(pool, [&](WaitResult) { ++calls; });
  const Task<void> task = pool.submit([] {});
  wait.arm(task);
  const Thread other([&] {
    if (maybe()) task.cancel();
  });
  pool.wait_idle();
  SPOOL_CHECK(calls == 1);
}

SPOOL_SCENARIO(a_wait_consumes_a_count_only_if_it_calls_back, .seeds = 20'000) {
  Executor pool(pool_options());
  const Semaphore semaphore;
  Count calls;
  Count consumed;
  {
    const Wait wait(pool, [&](WaitResult result) {
      SPOOL_CHECK(++calls == 1);
      if (result == WaitResult::signalled) ++consumed;
    });
    const Thread releaser([&] { semaphore.release(); });
    wait.arm(semaphore, maybe() ? Timeout(a_moment()) : Timeout::never());
    if (maybe()) sleep_for(a_moment());
    const bool stopped = wait.disarm();
    const Pending pending = any_pending();
    wait.wait_callbacks(pending);
    SPOOL_CHECK(stopped ? calls == 0 : calls == 1 || pending == Pending::cancel);
  }
  SPOOL_CHECK(consumed + (semaphore.try_acquire() ? 1 : 0) == 1);
}

SPOOL_SCENARIO(a_wait_that_arms_again_misses_nothing, .seeds = 10'000) {
  Executor pool(pool_options());
  const Semaphore semaphore;
  const Event done;
  int received = 0;
  Wait wait;
  wait = Wait(pool, [&](WaitResult) {
    if (++received == 2) done.set();
    wait.arm(semaphore);
  });
  const Thread releaser([&] { semaphore.release(); });
  wait.arm(semaphore);
  semaphore.release();
  done.wait();
}

SPOOL_SCENARIO(a_descriptor_races_with_a_time_out_and_a_new_arming, .seeds = 10'000) {
  Executor pool(pool_options());
  os::Flag flag;
  const Event signalled;
  const Wait wait(pool, [&](WaitResult result) {
    if (result == WaitResult::signalled) signalled.set();
  });
  const Thread writer([&] {
    sleep_for(a_moment());
    flag.raise();
  });
  wait.arm(readable(flag.fd()), a_moment());
  if (maybe()) sleep_for(a_moment());
  wait.arm(readable(flag.fd()));
  signalled.wait();
}

SPOOL_SCENARIO(timed_waiters_conserve_a_semaphores_count, .seeds = 10'000) {
  const Semaphore semaphore;
  Count taken;
  const auto take = [&] {
    const auto span = a_moment();
    const auto due = now() + span;
    const std::chrono::sys_time<std::chrono::nanoseconds> on_the_wall(due);
    const bool took = semaphore.wait(maybe() ? Timeout(span) : Timeout(on_the_wall));
    SPOOL_CHECK(took || now() >= due);
    taken += took ? 1 : 0;
  };
  {
    const Thread first(take);
    const Thread second(take);
    sleep_for(a_moment());
    semaphore.release();
  }
  SPOOL_CHECK(taken + (semaphore.try_acquire() ? 1 : 0) == 1);
}

SPOOL_SCENARIO(a_timer_is_never_early_and_disarm_tells_the_truth, .seeds = 15'000) {
  Executor pool(pool_options());
  const auto span = a_moment();
  const auto due = now() + span;
  Count calls;
  const Timer timer(pool, [&] { SPOOL_CHECK(++calls == 1 && now() >= due); });
  timer.arm(span, {.window = a_moment()});
  sleep_for(a_moment());
  const bool stopped = timer.disarm();
  timer.wait_callbacks();
  SPOOL_CHECK(calls == (stopped ? 0 : 1));
}

SPOOL_SCENARIO(a_far_deadline_that_came_out_of_order_is_met, .seeds = 1'000) {
  const CancelSource later[] = {CancelSource(1h), CancelSource(2h)};
  const auto due = now() + 2100ms;
  const CancelSource far{std::chrono::steady_clock::time_point(due)};
  const Thread other([] {
    const CancelSource nearer(one_of<std::chrono::nanoseconds>(a_moment(), 2050ms));
    sleep_for(a_moment());
  });
  while (now() < due + 1ms) {
    SPOOL_CHECK(!far.token().cancelled() || now() >= due);
    sleep_for(8ms);  // The checker relies on no longer sleep.
  }
  far.token().wait();
}

SPOOL_SCENARIO(a_periodic_timer_never_overlaps_or_outlives_its_handle, .seeds = 10'000) {
  Executor pool(pool_options({}, 2));
  const auto ticks = std::make_unique<int>(0);
  const Event ticked_twice;
  Timer timer;
  timer = Timer(pool, [&] {
    if (++*ticks == 2) ticked_twice.set();
    if (*ticks >= 4) timer.disarm();
    if (maybe()) sleep_for(60us);
  });
  timer.arm(0us, {.period = 50us});
  ticked_twice.wait();
  if (maybe()) timer.wait_callbacks(any_pending());
}

SPOOL_SCENARIO(work_runs_once_for_each_submit, .seeds = 10'000) {
  Executor pool(pool_options());
  Count runs;
  Work work;
  work = Work(pool, [&] {
    if (maybe()) work.wait_callbacks();
    ++runs;
  });
  Thread other([&] { work.submit(); });
  work.submit();
  work.wait_callbacks();
  SPOOL_CHECK(runs >= 1);
  other.join();
  work.wait_callbacks();
  SPOOL_CHECK(runs == 2);
}

SPOOL_SCENARIO(a_callback_destroys_its_own_object, .seeds = 10'000) {
  Executor pool(pool_options());
  const Event submitted;
  Count runs;
  std::unique_ptr<Work> work;
  work = std::make_unique<Work>(pool, [&] {
    if (++runs > 1) return;
    submitted.wait();
    work.reset();
  });
  work->submit();
  work->submit();
  submitted.set();
  pool.wait_idle();
  SPOOL_CHECK(work == nullptr);
}

SPOOL_SCENARIO(a_window_delays_a_timer_only_for_another, .seeds = 10'000) {
  Executor pool(pool_options());
  const Event fired;
  const Timer timer(pool, [&] { fired.set(); });
  const Timer companion(pool, [] {});
  // The checker relies on no long sleep, so waiting for the end of the window is a deadlock.
  const Thread other([&] {
    companion.arm(maybe() ? Timeout(a_moment()) : Timeout(2s));
    if (maybe()) sleep_for(a_moment());
    companion.disarm();
  });
  timer.arm(a_moment(), {.window = 1s});
  fired.wait();
}

SPOOL_SCENARIO(an_object_that_is_not_armed_has_queued_its_callback, .seeds = 10'000) {
  Executor pool(pool_options());
  const Event event;
  Count calls;
  const Wait wait(pool, [&](WaitResult) { ++calls; });
  const Timer timer(pool, [&] { ++calls; });
  maybe() ? wait.arm(event, a_moment()) : timer.arm(a_moment());
  const Thread other([&] { event.set(); });
  while (wait.is_armed() || timer.is_armed()) sleep_for(maybe() ? 20us : 1ms);
  SPOOL_CHECK(!wait.disarm() && !timer.disarm());
  wait.wait_callbacks();
  timer.wait_callbacks();
  SPOOL_CHECK(calls == 1);
}

SPOOL_SCENARIO(a_disassociated_callback_holds_up_only_its_group, .seeds = 15'000) {
  Executor pool(pool_options());
  CleanupGroup group;
  const Event handle_gone;
  Count running;
  {
    const auto callback = [&, captured = std::make_shared<int>(1)] {
      running += *captured;
      this_callback::on_return([&] { --running; });
      this_callback::disassociate();
      handle_gone.wait();
      SPOOL_CHECK(*captured == 1);
    };
    const Work work({pool, &group}, callback);
    const Timer timer({pool, &group}, callback);
    maybe() ? work.submit() : timer.arm(0s);
    if (maybe()) work.submit();
    if (maybe()) work.wait_callbacks(any_pending());
    if (maybe()) timer.wait_callbacks(any_pending());
  }
  handle_gone.set();
  maybe() ? group.close_members(any_pending()) : static_cast<void>(pool.wait_idle());
  SPOOL_CHECK(running == 0);
}

}  // namespace
}  // namespace spool::model
