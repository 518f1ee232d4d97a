#include <spool/spool.hpp>

#include "workloads.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

class SpoolPool {
 public:
  explicit SpoolPool(int count) : executor_({.workers = count}) {}

  void post(auto task) { executor_.post(task); }
  void post_low(auto task) { executor_.post(task, {.priority = spool::Priority::low}); }
  void post_critical(auto task) { executor_.post(task, {.priority = spool::Priority::critical}); }
  auto submit(auto task) { return executor_.submit(task); }
  void work_then_reply(auto work, auto reply) {
    executor_.submit(work, [reply](spool::Task<void>&) { reply(); });
  }
  void run_replies_until(const bool& done) {
    while (!done) main_.pump(spool::Timeout::never());
  }
  void finish() { executor_.wait_idle(); }

 private:
  spool::Executor executor_;
  spool::Dispatcher main_ = spool::Dispatcher::current();
};

void spool_timers(Run& run, int count) {
  spool::Executor pool({.workers = workers});
  std::vector<spool::Timer> timers;
  timers.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) timers.emplace_back(pool, [] {});
  run.time(count, [&] {
    for (const spool::Timer& timer : timers) timer.arm(1h);
    for (const spool::Timer& timer : timers) require(timer.disarm());
  });
}

void spool_cancel_sources(Run& run, bool mixed, int count) {
  std::vector<spool::CancelSource> sources;
  sources.reserve(static_cast<std::size_t>(count));
  run.time(count, [&] {
    for (int i = 0; i < count; ++i) sources.emplace_back(deadline_length(i, mixed));
    for (const spool::CancelSource& source : sources) require(source.cancel());
    sources.clear();
  });
}

/// Waits that count their callbacks.
struct SpoolWaits {
  explicit SpoolWaits(int count) : called(count) {
    for (int i = 0; i < count; ++i) {
      waits.emplace_back(pool, [this](spool::WaitResult) { called.count_down(); });
    }
  }

  std::latch called;
  spool::Executor pool{{.workers = workers}};
  std::vector<spool::Wait> waits;
};

void spool_event_waits(Run& run, int count) {
  const std::vector<spool::Event> events(static_cast<std::size_t>(count));
  SpoolWaits set(count);
  run.time(count, [&] {
    for (std::size_t i = 0; i < events.size(); ++i) set.waits[i].arm(events[i]);
    for (const spool::Event& event : events) event.set();
    set.called.wait();
  });
}

// Asio registers a descriptor when it adopts it, which is not timed, and spool when it is first
// armed. So the waits are armed once beforehand.
void spool_descriptor_waits(Run& run) {
  const EventFds events;
  SpoolWaits set(wait_count);
  const auto arm_all = [&] {
    for (std::size_t i = 0; i < wait_count; ++i) set.waits[i].arm(spool::readable(events.fds[i]));
  };
  arm_all();
  for (const spool::Wait& wait : set.waits) wait.disarm();
  run.time(wait_count, [&] {
    arm_all();
    events.signal_all();
    set.called.wait();
  });
}

void spool_lateness(Run& run) {
  spool::Executor pool({.workers = workers});
  std::vector<Clock::duration> samples(lateness_samples);
  for (Clock::duration& sample : samples) {
    std::latch fired(1);
    const Clock::time_point due = Clock::now() + lateness_delay;
    const spool::Timer timer(pool, [&] {
      sample = Clock::now() - due;
      fired.count_down();
    });
    timer.arm(due);
    fired.wait();
  }
  run.delays(samples);
}

void spool_task_bytes(Run& run) {
  SpoolPool pool(workers);
  const Blockade blockade(pool);
  run.bytes(task_count, [&] {
    for (int i = 0; i < task_count; ++i) pool.submit([i] { return i; });
  });
}

void spool_deadline_bytes(Run& run) {
  std::vector<spool::CancelSource> sources;
  run.bytes(task_count, [&] {
    sources.reserve(task_count);
    for (int i = 0; i < task_count; ++i) sources.emplace_back(1h);
  });
}

void spool_wait_bytes(Run& run) {
  spool::Executor pool({.workers = workers});
  const spool::Event event;
  std::vector<spool::Wait> waits;
  run.bytes(wait_count, [&] {
    waits.reserve(wait_count);
    for (int i = 0; i < wait_count; ++i)
      waits.emplace_back(pool, [](spool::WaitResult) {}).arm(event);
  });
}

void blocked_submitters(Run& run, int threads) {
  constexpr int count = 5'120;
  spool::Executor pool({.workers = workers, .queue_capacity = 16});
  run.time(count, [&] {
    std::vector<std::jthread> submitters(static_cast<std::size_t>(threads));
    for (std::jthread& submitter : submitters) {
      submitter = std::jthread([&] {
        for (int i = 0; i < count / threads; ++i) pool.submit_blocking([] { burn(20us); });
      });
    }
    submitters.clear();
    pool.wait_idle();
  });
}

const Cases spool_cases([] {
  add_pool_cases<SpoolPool>("spool");
  add_case("tree_in_order", "spool", post_tree<SpoolPool>);
  add_case("deadlines", "spool", [](Run& run) { spool_timers(run, deadline_count); });
  add_case("new_deadlines", "spool",
           [](Run& run) { spool_cancel_sources(run, false, deadline_count); });
  add_case("mixed_deadlines", "spool",
           [](Run& run) { spool_cancel_sources(run, true, deadline_count); });
  add_case("event_waits", "spool", [](Run& run) { spool_event_waits(run, wait_count); });
  add_case("descriptor_waits", "spool", spool_descriptor_waits);
  add_case("one_blocked", "spool", [](Run& run) { blocked_submitters(run, 1); });
  add_case("many_blocked", "spool", [](Run& run) { blocked_submitters(run, 256); });
  add_case("lateness", "spool", spool_lateness);
  add_case("post_bytes", "spool", bytes_of_queued_post<SpoolPool>);
  add_case("task_bytes", "spool", spool_task_bytes);
  add_case("deadline_bytes", "spool", spool_deadline_bytes);
  add_case("wait_bytes", "spool", spool_wait_bytes);

  for (const int count : {100'000, 1'000'000}) {
    const auto add = [&](const std::string& workload, auto body, auto... arguments) {
      add_case("scale_" + workload, std::to_string(count),
               [=](Run& run) { body(run, arguments..., count); });
    };
    add("post", post_tasks<SpoolPool>, workers);
    add("submit", submit_and_get<SpoolPool>);
    add("replies", stream_replies<SpoolPool>, workers);
    add("deadlines", spool_timers);
    add("new_deadlines", spool_cancel_sources, false);
    add("event_waits", spool_event_waits);
  }
});

}  // namespace
}  // namespace bench
