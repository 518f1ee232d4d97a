// Four programs that hang on most thread pools. Here three finish, and one is told what is wrong.

#include <future>
#include <iostream>

#include <spool/spool.hpp>

// The main thread waits for a task, behind workers that wait for the main thread.
static void wait_behind_replies() {
  spool::Executor pool({.workers = 2});
  int replies = 0;
  spool::Task<void> last;
  for (int i = 0; i < 100; ++i) {
    last = pool.submit([] {}, [&replies](spool::Task<void>&) { ++replies; },
                       {.dispatch = spool::Dispatch::synchronize});
  }
  last.wait();
  pool.wait_idle();
  std::cout << replies << " replies\n";
}

// The only worker waits for a task that is queued behind it.
static void wait_for_a_child() {
  spool::Executor pool({.workers = 1});
  const auto parent = pool.submit([&pool] { return pool.submit([] { return 41; }).get() + 1; });
  std::cout << "parent got " << parent.get() << '\n';
}

// The only worker blocks in a call that spool cannot see.
static void block_elsewhere() {
  std::promise<int> promise;
  spool::Executor pool({.workers = 1});
  const auto reader = pool.submit([future = promise.get_future()]() mutable {
    const spool::BlockingScope blocking;
    return future.get();
  });
  pool.post([&promise] { promise.set_value(7); });
  std::cout << "reader got " << reader.get() << '\n';
}

// A task waits for its own executor to have no tasks.
static void wait_for_oneself() {
  spool::Executor pool({.name = "thumbnails"});
  try {
    pool.submit([&pool] { pool.wait_idle(); }, {.name = "export"}).get();
  } catch (const spool::DeadlockError& error) {
    std::cerr << error.what() << '\n';
    std::cout << "refused\n";
  }
}

int main() {
  wait_behind_replies();
  wait_for_a_child();
  block_elsewhere();
  wait_for_oneself();
}
