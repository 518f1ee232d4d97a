// Stops two endless searches: one by a time limit, one because its tab is closed.

#include <chrono>
#include <iostream>

#include <spool/spool.hpp>

using namespace std::chrono_literals;

static void search(const spool::CancelToken& token) {
  for (;;) {
    token.throw_if_cancelled();
    token.wait(1ms);  // Stands for one step of the work.
  }
}

static void report(const spool::Task<void>& task) {
  try {
    task.get();
  } catch (const spool::Cancelled& cancelled) {
    std::cout << "stopped: " << to_string(cancelled.reason()) << '\n';
  }
}

int main() {
  spool::Executor pool;
  const spool::CancelSource window;
  const auto tab = spool::CancelSource::linked({window.token()});

  report(pool.submit(search, {.token = tab.token(), .timeout = 20ms}));

  const auto task = pool.submit(search, {.token = tab.token()});
  window.cancel(spool::CancelReason::user, "closed the window");
  report(task);
  std::cout << task.snapshot().cancellation->message << '\n';
}
