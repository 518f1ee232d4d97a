// Submitters that wait for room in a bounded queue.

#include <array>
#include <cstddef>
#include <exception>
#include <functional>
#include <vector>

#include "model/support.hpp"

namespace spool::model {
namespace {

constexpr auto blocking = Probe::Call::submit_blocking;

ExecutorOptions without_spares(int capacity) {
  ExecutorOptions options = pool_options(capacity, 1);
  options.max_spares = 0;
  return options;
}

SPOOL_SCENARIO(every_blocked_submitter_gets_room, .seeds = 20'000) {
  std::array<Probe, 6> probes;
  const int capacity = choose(2);
  Executor pool(pool_options(capacity));
  const auto submit_two = [&](std::size_t first) {
    for (std::size_t index = first; index < first + 2; ++index) {
      // This thread runs its synchronized replies while it waits for room.
      probes[index].reply_may_be_dropped = first > 0;
      SPOOL_CHECK(probes[index].submit(
          pool, {any_priority(), any_dispatch(), Dispatcher::current()}, blocking));
      SPOOL_CHECK(pool.stats().queued <= capacity);
    }
  };
  const Thread first([&] { submit_two(2); });
  const Thread second([&] { submit_two(4); });
  submit_two(0);
  pool.wait_idle();
}

SPOOL_SCENARIO(blocked_submitters_get_room_in_order_of_priority, .seeds = 10'000) {
  Executor pool(without_spares(0));
  const Event gate;
  std::vector<Priority> order;
  pool.post([&] { gate.wait(); });
  const auto submit = [&] {
    const Priority priority = any_priority();
    pool.submit_blocking([&, priority] { order.push_back(priority); }, {priority});
  };
  {
    const Thread first(submit);
    const Thread second(submit);
    const Thread third(submit);
    wait_until_others_sleep();
    gate.set();
  }
  pool.wait_idle();
  SPOOL_CHECK(order.size() == 3 && order[0] >= order[1] && order[1] >= order[2]);
}

SPOOL_SCENARIO(a_cancelled_submitter_passes_its_turn_on, .seeds = 15'000) {
  std::array<Probe, 3> probes;
  const CancelSource source = maybe() ? CancelSource() : CancelSource(a_moment());
  Executor pool(pool_options(choose(2), 1));
  for (Probe& probe : probes) probe.has_reply = maybe();
  probes[0].body = [&](const CancelToken&) { source.token().wait(a_moment()); };
  probes[0].submit(pool);
  const Thread cancelled([&] {
    SPOOL_CHECK(
        probes[1].submit(pool, {.priority = any_priority(), .token = source.token()}, blocking));
  });
  const Thread patient([&] { SPOOL_CHECK(probes[2].submit(pool, {any_priority()}, blocking)); });
  if (maybe()) sleep_for(a_moment());
  source.cancel();
}

/// A full executor whose only worker is busy until the end. A worker offers room whenever it takes
/// or ends a job, which would make up for an offer that was missed.
struct FullPool {
  explicit FullPool(int capacity) : pool(without_spares(capacity)) {
    pool.post([this] { gate.wait(); });
    for (; capacity > 0; --capacity) {
      pool.submit_blocking([] {}, {.token = fillers.token()});
    }
  }
  ~FullPool() { gate.set(); }

  Event gate;
  CancelSource fillers;
  Executor pool;
};

SPOOL_SCENARIO(room_for_two_reaches_two_submitters, .seeds = 10'000) {
  FullPool full(2);
  const auto submit = [&] { full.pool.submit_blocking([] {}, {any_priority()}); };
  const Thread first(submit);
  const Thread second(submit);
  if (maybe()) wait_until_others_sleep();
  full.fillers.cancel();
}

SPOOL_SCENARIO(a_submitter_gives_up_its_room_to_run_a_reply, .seeds = 10'000) {
  FullPool full(1);
  Executor elsewhere(pool_options({}, 1));
  const Event other_has_room;
  // Whichever task gets the room is cancelled, so that the other gets it too.
  const auto submit = [&] { full.pool.submit_blocking([] {}).cancel(); };
  const Thread other([&] {
    submit();
    other_has_room.set();
  });
  elsewhere.submit([&] { full.fillers.cancel(); }, [&](Task<void>&) { other_has_room.wait(); },
                   {.dispatch = Dispatch::synchronize});
  submit();
  elsewhere.wait_idle();
}

SPOOL_SCENARIO(a_shutdown_ends_the_wait_for_room, .seeds = 15'000) {
  std::array<Probe, 3> probes;
  Executor pool(pool_options(choose(2), 1));
  probes[0].body = [&](const CancelToken&) {
    sleep_for(a_moment());
    probes[2].submit(pool, {any_priority(), any_dispatch()}, blocking);
  };
  probes[0].submit(pool);
  const Thread other([&] { probes[1].submit(pool, {any_priority(), any_dispatch()}, blocking); });
  if (maybe()) sleep_for(a_moment());
  pool.shutdown(any_pending());
  check_idle(pool);
}

SPOOL_SCENARIO(a_reply_submits_while_its_thread_waits_for_room, .seeds = 15'000) {
  std::array<Probe, 4> probes;
  Executor pool(pool_options(choose(2)));
  probes[0].reply = [&] {
    SPOOL_CHECK(probes[3].submit(pool, {any_priority(), any_dispatch()}, blocking));
    if (maybe()) probes[3].task.wait();
  };
  probes[0].submit(pool, {.dispatch = Dispatch::synchronize}, blocking);
  probes[1].submit(pool, {any_priority(), any_dispatch()}, blocking);
  probes[2].submit(pool, {any_priority(), any_dispatch()}, blocking);
  pool.wait_idle();
}

SPOOL_SCENARIO(tasks_that_wait_for_room_never_hang_their_executor, .seeds = 25'000) {
  ExecutorOptions options = pool_options(choose(2));
  options.max_spares = choose(3);
  const bool short_of_threads = choose(4) == 0;
  if (short_of_threads) options.on_error = [](const std::exception_ptr&) {};
  Count leaves;
  std::function<void(int)> grow;
  Executor pool(options);
  const Work work(pool, [] {});
  grow = [&](int depth) {
    if (depth == 0) return static_cast<void>(++leaves);
    if (choose(4) == 0) work.submit();
    for (int child = 0; child < 2; ++child) {
      const auto task = pool.submit_blocking([&, depth] { grow(depth - 1); }, {any_priority()});
      if (choose(4) == 0) task.wait();
    }
  };
  if (short_of_threads) run_short_of_threads();
  maybe() ? grow(2) : static_cast<void>(pool.submit_blocking([&] { grow(2); }));
  pool.wait_idle();
  SPOOL_CHECK(leaves == 4);
}

}  // namespace
}  // namespace spool::model
