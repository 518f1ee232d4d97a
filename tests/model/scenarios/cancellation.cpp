// Cancelling tasks and tokens, by hand and by deadline.

#include <array>
#include <memory>
#include <optional>

#include "model/support.hpp"

namespace spool::model {
namespace {

void run_until_cancelled(const CancelToken& token) {
  token.wait();
  token.throw_if_cancelled();
}

SPOOL_SCENARIO(cancel_races_with_the_start_and_the_end, .seeds = 20'000) {
  Probe probe;
  const CancelSource source;
  Executor pool(pool_options());
  if (maybe()) probe.body = run_until_cancelled;
  probe.has_reply = maybe();
  TaskOptions options{.dispatch = any_dispatch()};
  if (maybe()) options.token = source.token();
  probe.submit(pool, options);
  const Thread other(
      [&] { maybe() ? source.cancel() : probe.task.cancel(CancelReason::superseded); });
  const bool first = probe.task.cancel(CancelReason::user, "mine");
  probe.task.wait();
  probe.check_ended();
  if (first) SPOOL_CHECK(probe.task.snapshot().cancellation->message == "mine");
}

SPOOL_SCENARIO(a_token_is_cancelled_during_the_submit, .seeds = 10'000) {
  Probe probe;
  const CancelSource source;
  Executor pool(pool_options());
  probe.body = run_until_cancelled;
  const Thread other([&] { source.cancel(); });
  probe.submit(pool, {.dispatch = any_dispatch(), .token = source.token()});
  probe.task.wait();
  SPOOL_CHECK(probe.task.state() == TaskState::cancelled);
}

SPOOL_SCENARIO(a_cancel_outlives_the_executor, .seeds = 10'000) {
  Probe probe;
  auto pool = std::make_unique<Executor>(pool_options());
  probe.submit(*pool, {.dispatch = any_dispatch()});
  const Thread other([&] {
    maybe() ? probe.task.cancel() : probe.task.set_priority(Priority::high);
    probe.task.wait();
  });
  pool.reset();
}

SPOOL_SCENARIO(a_time_out_ends_a_waiting_or_running_task, .seeds = 15'000) {
  std::array<Probe, 2> probes;
  Executor pool(pool_options({}, 1));
  for (Probe& probe : probes) {
    const auto limit = a_moment();
    if (maybe()) {
      probe.body = [due = now() + limit](const CancelToken& token) {
        token.wait();
        SPOOL_CHECK(now() >= due && token.cancellation()->reason == CancelReason::timeout);
      };
    }
    probe.submit(pool, {.dispatch = any_dispatch(), .timeout = limit});
  }
  pool.wait_idle();
}

SPOOL_SCENARIO(a_callback_runs_once_and_never_after_its_reset, .seeds = 15'000) {
  const CancelSource parent;
  const CancelSource child =
      CancelSource::linked({parent.token()}, maybe() ? Timeout(a_moment()) : Timeout::never());
  Count calls;
  const Thread other([&] { parent.cancel(); });
  auto captured = std::make_unique<int>(0);
  CancelRegistration registration = child.token().on_cancel([&, target = captured.get()] {
    SPOOL_CHECK(++calls == 1 && child.cancelled());
    ++*target;
  });
  if (maybe() && child.cancel()) SPOOL_CHECK(calls == 1);
  registration.reset();
  captured.reset();
}

SPOOL_SCENARIO(what_joins_a_bare_source_during_its_cancel_is_not_missed, .seeds = 10'000) {
  const CancelSource source(maybe() ? Timeout(a_moment()) : Timeout::never());
  const Event called;
  const Thread other([&] { source.cancel(); });
  const CancelToken token =
      maybe() ? source.token() : CancelSource::linked({source.token()}).token();
  const CancelRegistration registration = token.on_cancel([&] { called.set(); });
  called.wait();
  SPOOL_CHECK(token.cancelled());
}

SPOOL_SCENARIO(a_bare_source_dies_while_it_is_cancelled, .seeds = 5'000) {
  const CancelSource parent;
  const Thread canceller([&] { sleep_for(a_moment()), parent.cancel(); });
  const auto child = CancelSource::linked({parent.token()}, a_moment());
  sleep_for(a_moment());
}

SPOOL_SCENARIO(whoever_sees_the_cancel_may_destroy_the_source, .seeds = 2'000) {
  auto source = std::make_unique<CancelSource>();
  const Thread canceller([borrowed = source.get()] { borrowed->cancel(); });
  source->token().wait();
  source.reset();
}

SPOOL_SCENARIO(a_linked_source_dies_while_its_parents_cancel, .seeds = 10'000) {
  const std::array<CancelSource, 2> parents;
  std::optional<CancelSource> child =
      CancelSource::linked({parents[0].token(), parents[1].token()}, a_moment());
  const Thread first([&] { parents[0].cancel(CancelReason::user, "first"); });
  const Thread second([&] { parents[1].cancel(CancelReason::superseded, "second"); });
  if (const auto seen = child->token().cancellation()) {
    SPOOL_CHECK((seen->reason == CancelReason::user) == (seen->message == "first"));
  }
  child.reset();
}

SPOOL_SCENARIO(idle_comes_after_a_task_that_waited_for_a_cancel_callback, .seeds = 10'000) {
  Probe probe;
  const Event interrupted;
  Executor pool(pool_options());
  probe.has_reply = false;
  probe.body = [&](const CancelToken& token) {
    const CancelRegistration interrupter = token.on_cancel([&] { interrupted.set(); });
    interrupted.wait();
  };
  probe.submit(pool);
  sleep_for(a_moment());
  probe.task.cancel();
  pool.wait_idle();
  probe.check_ended();
}

SPOOL_SCENARIO(a_cancel_callback_waits_for_the_executor, .seeds = 10'000) {
  Probe probe;
  const CancelSource source;
  Event interrupted;
  Executor pool(pool_options());
  const CancelRegistration waiter = source.token().on_cancel([&] { pool.wait_idle(); });
  probe.body = [&](const CancelToken& token) {
    const CancelRegistration interrupter = token.on_cancel([&] { interrupted.set(); });
    interrupted.wait();
  };
  probe.submit(pool, {.dispatch = any_dispatch(), .token = source.token()});
  source.cancel();
}

}  // namespace
}  // namespace spool::model
