// Streams a thousand large results through a fixed amount of memory.

#include <cstddef>
#include <iostream>
#include <vector>

#include <spool/spool.hpp>

using Block = std::vector<char>;

int main() {
  // At most 8 tasks wait for a worker, and at most 4 blocks wait for this thread.
  spool::Executor pool({.workers = 4, .queue_capacity = 8});

  std::size_t bytes = 0;
  const auto produce = [] { return Block(100'000); };
  const auto consume = [&bytes](spool::Task<Block>& task) { bytes += task.get().size(); };
  for (int i = 0; i < 1000; ++i) {
    // Waits for room, and runs `consume` for finished tasks meanwhile.
    pool.submit_blocking(produce, consume, {.dispatch = spool::Dispatch::synchronize});
  }

  pool.wait_idle();
  std::cout << bytes << " bytes\n";
}
