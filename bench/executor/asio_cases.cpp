#include <future>
#include <utility>  // Asio 1.22 needs it for coroutines, and does not include it.

#include <asio.hpp>

#include "workloads.hpp"

namespace bench {
namespace {

class AsioPool {
 public:
  explicit AsioPool(int count) : pool_(static_cast<std::size_t>(count)) {}

  void post(auto task) { asio::post(pool_, task); }
  auto submit(auto task) { return asio::post(pool_, asio::use_future(task)); }
  void work_then_reply(auto work, auto reply) {
    asio::post(pool_, [this, work, reply] {
      work();
      asio::post(main_, reply);
    });
  }
  void run_replies_until(const bool& done) {
    while (!done) main_.run_one();
  }
  void finish() { pool_.join(); }

 private:
  asio::io_context main_{1};
  asio::executor_work_guard<asio::io_context::executor_type> busy_{main_.get_executor()};
  asio::thread_pool pool_;
};

void arm(asio::steady_timer& timer, std::chrono::milliseconds length = std::chrono::hours(1)) {
  timer.expires_after(length);
  timer.async_wait([](std::error_code) {});
}

void asio_deadlines(Run& run, bool time_their_making, bool mixed = false) {
  asio::io_context context;
  std::vector<asio::steady_timer> timers;
  timers.reserve(deadline_count);
  const auto make = [&] {
    for (int i = 0; i < deadline_count; ++i) timers.emplace_back(context);
  };
  if (!time_their_making) make();
  run.time(deadline_count, [&] {
    if (time_their_making) make();
    for (int i = 0; asio::steady_timer & timer : timers) arm(timer, deadline_length(i++, mixed));
    for (asio::steady_timer& timer : timers) require(timer.cancel() == 1);
    context.run();  // A cancelled wait is over only when its handler has run.
    if (time_their_making) timers.clear();
  });
}

void asio_descriptor_waits(Run& run) {
  const EventFds events;
  std::latch called(wait_count);
  asio::thread_pool pool(workers);
  std::vector<asio::posix::stream_descriptor> descriptors;
  descriptors.reserve(wait_count);
  for (const int fd : events.fds) descriptors.emplace_back(pool, fd);
  run.time(wait_count, [&] {
    for (auto& descriptor : descriptors) {
      descriptor.async_wait(asio::posix::descriptor_base::wait_read,
                            [&](std::error_code) { called.count_down(); });
    }
    events.signal_all();
    called.wait();
  });
  pool.join();
  for (auto& descriptor : descriptors) descriptor.release();
}

void asio_lateness(Run& run) {
  asio::thread_pool pool(workers);
  asio::steady_timer timer(pool);
  std::vector<Clock::duration> samples(lateness_samples);
  for (Clock::duration& sample : samples) {
    std::latch fired(1);
    timer.expires_after(lateness_delay);
    timer.async_wait([&](std::error_code) {
      sample = Clock::now() - timer.expiry();
      fired.count_down();
    });
    fired.wait();
  }
  run.delays(samples);
}

void asio_task_bytes(Run& run) {
  AsioPool pool(workers);
  const Blockade blockade(pool);
  run.bytes(task_count, [&] {
    for (int i = 0; i < task_count; ++i) pool.submit([i] { return i; });
  });
}

void asio_deadline_bytes(Run& run) {
  asio::io_context context;
  std::vector<asio::steady_timer> timers;
  run.bytes(task_count, [&] {
    timers.reserve(task_count);
    for (int i = 0; i < task_count; ++i) arm(timers.emplace_back(context));
  });
}

#ifdef ASIO_HAS_CO_AWAIT  // Not with Clang 14 and libstdc++.
void asio_hops(Run& run) {
  asio::thread_pool pool(workers);
  const auto hop = [&]() -> asio::awaitable<void> {
    for (int i = 0; i < task_count; ++i) co_await asio::post(pool, asio::use_awaitable);
  };
  run.time(task_count, [&] { asio::co_spawn(pool, hop, asio::use_future).get(); });
}
#endif

/// Asio has no result to attach to, so each handler posts the next.
void post_link(asio::thread_pool& pool, int value, std::promise<int>& end) {
  asio::post(pool, [&pool, value, &end] {
    value + 1 == chain_length ? end.set_value(value + 1) : post_link(pool, value + 1, end);
  });
}

void asio_chains(Run& run) {
  std::vector<std::promise<int>> ends(chain_count);
  asio::thread_pool pool(workers);
  run.time(chain_count * chain_length, [&] {
    for (std::promise<int>& end : ends) {
      std::future<int> last = end.get_future();
      post_link(pool, 0, end);
      require(last.get() == chain_length);
    }
  });
}

void asio_strand(Run& run) {
  asio::thread_pool pool(workers);
  const auto strand = asio::make_strand(pool);
  int count = 0;
  run.time(task_count, [&] {
    for (int i = 0; i < task_count; ++i) asio::post(strand, [&count] { ++count; });
    pool.join();
  });
  require(count == task_count);
}

const Cases asio_cases([] {
  add_pool_cases<AsioPool>("Asio");

#ifdef ASIO_HAS_CO_AWAIT
  add_case("hop", "Asio", asio_hops);
#endif
  add_case("chain", "Asio", asio_chains);
  add_case("strand", "Asio", asio_strand);
  add_case("deadlines", "Asio", [](Run& run) { asio_deadlines(run, false); });
  add_case("new_deadlines", "Asio", [](Run& run) { asio_deadlines(run, true); });
  add_case("mixed_deadlines", "Asio", [](Run& run) { asio_deadlines(run, true, true); });
  add_case("event_waits", "Asio", asio_descriptor_waits);  // It has no event but an eventfd.
  add_case("descriptor_waits", "Asio", asio_descriptor_waits);
  add_case("lateness", "Asio", asio_lateness);
  add_case("post_bytes", "Asio", bytes_of_queued_post<AsioPool>);
  add_case("task_bytes", "Asio", asio_task_bytes);
  add_case("deadline_bytes", "Asio", asio_deadline_bytes);
});

}  // namespace
}  // namespace bench
