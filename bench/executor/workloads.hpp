#pragma once

#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "harness.hpp"

// The workloads that are the same code for every library, given a thin Pool around it:
//   Pool(int workers);  post(f);  finish(), which waits for all that was posted;
// and, where the library has them:
//   submit(f), giving something with get();  post_child(f);  post_low(f) and post_critical(f);
//   work_then_reply(work, reply) and run_replies_until(const bool&).

namespace bench {

inline constexpr int workers = 2;
inline constexpr int task_count = 200'000;
inline constexpr int deadline_count = 500'000;
inline constexpr int wait_count = 10'000;
inline constexpr int chain_count = 100;
inline constexpr int chain_length = 1'000;
/// An hour or, if `mixed`, from one to two hours in no order.
inline std::chrono::milliseconds deadline_length(int index, bool mixed) {
  const auto scattered = static_cast<unsigned>(index) * 2'654'435'761U % 3'600'000;
  return std::chrono::hours(1) + std::chrono::milliseconds(mixed ? scattered : 0);
}
inline constexpr int lateness_samples = 200;
inline constexpr std::chrono::milliseconds lateness_delay(1);

template <class Pool>
void post_tasks(Run& run, int worker_count, int count) {
  Pool pool(worker_count);
  run.time(count, [&] {
    for (int i = 0; i < count; ++i) pool.post([] {});
    pool.finish();
  });
}

template <class Pool>
void post_busy_tasks(Run& run, int worker_count, int microseconds) {
  const int count = 100'000 / microseconds;
  Pool pool(worker_count);
  run.time(count, [&] {
    for (int i = 0; i < count; ++i) {
      pool.post([microseconds] { burn(std::chrono::microseconds(microseconds)); });
    }
    pool.finish();
  });
}

template <class Pool>
void post_from_four_threads(Run& run) {
  Pool pool(workers);
  run.time(task_count, [&] {
    std::vector<std::jthread> producers(4);
    for (std::jthread& producer : producers) {
      producer = std::jthread([&] {
        for (int i = 0; i < task_count / 4; ++i) pool.post([] {});
      });
    }
    producers.clear();
    pool.finish();
  });
}

template <class Pool>
void grow_tree(Pool& pool, int depth) {
  if (depth == 0) return;
  const auto grow = [&pool, depth] { grow_tree(pool, depth - 1); };
  for (int child = 0; child < 2; ++child) {
    if constexpr (requires { pool.post_child(grow); }) {
      pool.post_child(grow);
    } else {
      pool.post(grow);
    }
  }
}

template <class Pool>
void post_tree(Run& run) {
  constexpr int depth = 19;
  Pool pool(workers);
  run.time((2 << depth) - 1, [&] {
    pool.post([&] { grow_tree(pool, depth); });
    pool.finish();
  });
}

template <class Pool>
void submit_and_get(Run& run, int count) {
  Pool pool(workers);
  const auto submit = [&](int value) { return pool.submit([value] { return value; }); };
  std::vector<decltype(submit(0))> results;
  results.reserve(static_cast<std::size_t>(count));
  run.time(count, [&] {
    for (int i = 0; i < count; ++i) results.push_back(submit(i));
    for (int i = 0; auto& result : results) require(result.get() == i++);
    results.clear();
  });
  pool.finish();
}

template <class Pool>
void stream_replies(Run& run, int worker_count, int count) {
  Pool pool(worker_count);
  int left = count;
  bool done = false;
  run.time(count, [&] {
    for (int i = 0; i < count; ++i) pool.work_then_reply([] {}, [&] { done = --left == 0; });
    pool.run_replies_until(done);
  });
  pool.finish();
}

template <class Pool>
void round_trips(Run& run, int worker_count) {
  constexpr int count = 5'000;
  Pool pool(worker_count);
  run.time(count, [&] {
    for (int i = 0; i < count; ++i) {
      bool done = false;
      pool.work_then_reply([] {}, [&] { done = true; });
      pool.run_replies_until(done);
    }
  });
  pool.finish();
}

/// Times `for_each(count, item)` over a million small items, for each thousand. If they are skewed,
/// the last fiftieth costs a hundred times as much as the others.
template <class ForEach>
void run_items(Run& run, bool skewed, ForEach for_each) {
  constexpr std::size_t count = 1'000'000;
  constexpr int passes = 10;
  std::vector<std::uint32_t> values(count, 1);
  const auto item = [data = values.data(),
                     costly_from = skewed ? count / 50 * 49 : count](std::size_t index) {
    std::uint32_t value = data[index];
    for (int round = index < costly_from ? 4 : 400; round > 0; --round) {
      value = (value ^ (value >> 7)) * 0x9E3779B1U;
    }
    data[index] = value;
  };
  for_each(count, item);  // Starts the threads of a library that does so lazily.
  run.time(count / 1'000 * passes, [&] {
    for (int pass = 0; pass < passes; ++pass) for_each(count, item);
  });
  require(values.front() == values[count / 2] && values.front() != 1);
}

/// Holds every worker of a pool until it is lifted or destroyed.
template <class Pool>
class Blockade {
 public:
  explicit Blockade(Pool& pool) : pool_(pool) {
    for (int i = 0; i < workers; ++i) {
      pool.post([this] {
        held_.count_down();
        open_.wait();
      });
    }
    held_.wait();
  }
  ~Blockade() {
    lift();
    pool_.finish();
  }
  void lift() {
    if (!open_.try_wait()) open_.count_down();
  }

 private:
  Pool& pool_;
  std::latch held_{workers};
  std::latch open_{1};
};

template <class Pool>
void bytes_of_queued_post(Run& run) {
  Pool pool(workers);
  const Blockade blockade(pool);
  run.bytes(task_count, [&] {
    for (int i = 0; i < task_count; ++i) pool.post([] {});
  });
}

/// From posting an urgent task to its start, while the workers are busy with a million others.
template <class Pool>
void overtake(Run& run) {
  Pool pool(workers);
  std::atomic<bool> measuring = true;
  std::atomic<int> low_tasks_done = 0;
  constexpr int backlog = 1'000'000;
  constexpr int spare = 200'000;  // For the workers to use up meanwhile.
  Blockade blockade(pool);
  for (int i = 0; i < backlog + spare; ++i) {
    pool.post_low([&] {
      if (!measuring) return;
      burn(std::chrono::microseconds(10));
      ++low_tasks_done;
    });
  }
  blockade.lift();
  std::vector<Clock::duration> samples(200);
  for (Clock::duration& sample : samples) {
    std::latch started(1);
    pool.post_critical([&, posted = Clock::now()] {
      sample = Clock::now() - posted;
      started.count_down();
    });
    started.wait();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  measuring = false;
  require(low_tasks_done < spare);
  run.delays(samples);
}

/// The descriptors for a case that waits on them.
struct EventFds {
  EventFds() {
    for (int& fd : fds) require((fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) >= 0);
  }
  EventFds(const EventFds&) = delete;
  EventFds& operator=(const EventFds&) = delete;
  ~EventFds() {
    for (const int fd : fds) close(fd);
  }
  void signal_all() const {
    for (const int fd : fds) eventfd_write(fd, 1);
  }

  std::vector<int> fds = std::vector<int>(wait_count);
};

/// Adds those of the workloads that the pool has the calls for. One that is not `general` has a
/// fixed number of workers, and takes tasks from one thread only.
template <class Pool>
void add_pool_cases(const std::string& library, bool general = true) {
  const auto add = [&](const std::string& workload, auto body, auto... arguments) {
    add_case(workload, library, [=](Run& run) { body(run, arguments...); });
  };
  const auto nothing = [] {};
  add("post", post_tasks<Pool>, workers, task_count);
  for (const int microseconds : {1, 10, 100}) {
    add("busy_" + std::to_string(microseconds) + "us", post_busy_tasks<Pool>, workers,
        microseconds);
  }
  if (general) {
    add("tree", post_tree<Pool>);
    add("four_producers", post_from_four_threads<Pool>);
    add("post_8_workers", post_tasks<Pool>, 8, task_count);
    add("busy_10us_8_workers", post_busy_tasks<Pool>, 8, 10);
  }
  if constexpr (requires(Pool pool) { pool.submit(nothing); }) {
    add("submit", submit_and_get<Pool>, task_count);
  }
  if constexpr (requires(Pool pool) { pool.work_then_reply(nothing, nothing); }) {
    add("replies", stream_replies<Pool>, workers, task_count);
    add("round_trip", round_trips<Pool>, workers);
    if (general) add("round_trip_8_workers", round_trips<Pool>, 8);
  }
  if constexpr (requires(Pool pool) { pool.post_critical(nothing); })
    add("overtake", overtake<Pool>);
}

}  // namespace bench
