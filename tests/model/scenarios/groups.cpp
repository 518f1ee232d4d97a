// Closing and cancelling cleanup groups.

#include <array>
#include <memory>

#include "model/support.hpp"

namespace spool::model {
namespace {

SPOOL_SCENARIO(a_close_on_any_thread_outlasts_the_members_posts, .seeds = 5'000) {
  int shared = 0;
  const Dispatcher ui = Dispatcher::current();
  Executor pool(pool_options());
  CleanupGroup group;
  const auto post = [&] { ui.post([&] { ++shared; }); };
  const auto post_twice = [&] { ui.post([&] { pool.submit(post, {.group = &group}); }); };
  maybe() ? pool.submit(post, {.group = &group}) : pool.submit(post_twice, {.group = &group});
  const auto close = [&] { group.close_members(any_pending()), shared = -1; };
  const auto close_somewhere = [&] { maybe() ? close() : pool.submit(close).get(); };
  maybe() ? close_somewhere() : void(ui.post(close_somewhere));
  ui.pump();
  pool.wait_idle();
  SPOOL_CHECK(shared == -1);
}

SPOOL_SCENARIO(a_cancelling_close_ends_a_loop_of_replies, .seeds = 500) {
  int shared = 0;
  Executor pool(pool_options());
  CleanupGroup group;
  const TaskOptions member{.dispatch = one_of(Dispatch::queued, Dispatch::synchronize),
                           .group = &group};
  const std::function<void(Task<void>&)> poll = [&](Task<void>&) {
    ++shared;
    pool.submit([] {}, poll, member);
  };
  pool.submit([] {}, poll, member);
  const auto close = [&] { group.close_members(Pending::cancel), shared = -1; };
  maybe() ? close() : void(Dispatcher::current().post(close));
  Dispatcher::current().pump();
  pool.wait_idle();
  SPOOL_CHECK(shared == -1);
}

SPOOL_SCENARIO(a_close_waits_for_tasks_and_replies, .seeds = 15'000) {
  std::array<Probe, 2> probes;
  Executor pool(pool_options());
  CleanupGroup group;
  const Pending pending = any_pending();
  for (Probe& probe : probes) {
    probe.has_reply = maybe();
    if (pending == Pending::cancel && maybe()) {
      probe.body = [](const CancelToken& token) { token.wait(); };
    }
    probe.submit(pool, {.dispatch = any_dispatch(), .group = &group});
  }
  const Thread other([&] {
    if (maybe()) group.cancel();
  });
  group.close_members(pending);
  for (const Probe& probe : probes) {
    probe.check_ended();
    SPOOL_CHECK(probe.replies_run == (probe.has_reply ? 1 : 0));
  }
}

SPOOL_SCENARIO(no_callback_runs_after_a_close, .seeds = 15'000) {
  Executor pool(pool_options());
  CleanupGroup group;
  std::array<int, 3> contexts{};
  Count cancelled;
  const Environment environment{pool, &group, Priority::normal, [&] { ++cancelled; }};
  const Event event;
  const Work work(environment, [&] { SPOOL_CHECK(contexts[0] == 0); });
  const Wait wait(environment, [&](WaitResult) { ++contexts[1]; });
  const Timer timer(environment, [&] { ++contexts[2]; });
  wait.arm(event);
  if (maybe()) timer.arm(a_moment());
  const Thread other([&] {
    work.submit();
    event.set();
  });
  const Pending pending = any_pending();
  group.close_members(pending);
  contexts.fill(-1);
  SPOOL_CHECK(cancelled == (pending == Pending::cancel ? 3 : 0));
  SPOOL_CHECK(!work.submit() && !wait.arm(event) && !timer.arm(0s));
}

SPOOL_SCENARIO(a_member_adds_a_member_during_a_close, .seeds = 10'000) {
  Probe parent;
  Probe child;
  Executor pool(pool_options());
  CleanupGroup group;
  parent.body = [&](const CancelToken&) {
    child.submit(pool, {.dispatch = any_dispatch(), .group = &group});
  };
  parent.submit(pool, {.dispatch = any_dispatch(), .group = &group});
  group.close_members(any_pending());
  SPOOL_CHECK(parent.replies_run == 1 && child.replies_run == parent.bodies_run);
}

SPOOL_SCENARIO(members_and_the_owner_close_at_once, .seeds = 15'000) {
  Probe probe;
  Executor pool(pool_options());
  CleanupGroup group;
  Count cancelled;
  const auto close = [&] { group.close_members(any_pending()); };
  const Work work({pool, &group, Priority::normal, [&] { SPOOL_CHECK(++cancelled <= 2); }}, close);
  probe.has_reply = maybe();
  if (probe.has_reply) {
    probe.reply = close;
  } else {
    probe.body = [&](const CancelToken&) { close(); };
  }
  work.submit();
  probe.submit(pool, {.dispatch = any_dispatch(), .group = &group});
  if (maybe()) close();
  pool.wait_idle();
}

SPOOL_SCENARIO(a_member_that_closes_itself_is_not_cancelled, .seeds = 15'000) {
  Executor pool(pool_options());
  CleanupGroup group;
  Count frees;
  const Event submitted;
  std::unique_ptr<Work> work;
  work = std::make_unique<Work>(Environment{pool, &group, Priority::normal, [&] { ++frees; }}, [&] {
    submitted.wait();
    maybe() ? work->close() : work.reset();
    ++frees;
  });
  work->submit();
  submitted.set();
  if (maybe()) sleep_for(a_moment());
  group.close_members(Pending::cancel);
  SPOOL_CHECK(frees == 1);
}

SPOOL_SCENARIO(a_handle_is_destroyed_during_a_close, .seeds = 10'000) {
  Executor pool(pool_options());
  CleanupGroup group;
  Count cancelled;
  int context = 0;
  auto timer = std::make_unique<Timer>(
      Environment{pool, &group, Priority::normal, [&] { SPOOL_CHECK(++cancelled == 1); }},
      [&] { ++context; });
  timer->arm(a_moment());
  const Thread other([&] { timer.reset(); });
  group.close_members(any_pending());
  context = 0;
}

}  // namespace
}  // namespace spool::model
