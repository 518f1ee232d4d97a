// A timer feeds a semaphore, and a wait takes from it. Neither holds a thread in between.

#include <chrono>
#include <iostream>

#include <spool/spool.hpp>

using namespace std::chrono_literals;

int main() {
  spool::Executor pool;
  const spool::Semaphore jobs;
  const spool::Event finished;
  int taken = 0;  // One wait's callbacks never overlap, so this needs no lock.

  spool::CleanupGroup group;
  const spool::Environment environment{.executor = pool, .group = &group};

  spool::Wait consumer;
  consumer = spool::Wait(environment, [&](spool::WaitResult result) {
    std::cout << "job " << ++taken << ": " << to_string(result) << '\n';
    if (taken == 3) return finished.set();
    consumer.arm(jobs, 1min);  // One arming gives one callback.
  });
  consumer.arm(jobs, 1min);

  const spool::Timer producer(environment, [&] { jobs.release(); });
  producer.arm(0s, {.period = 10ms, .window = 2ms});

  finished.wait();
  group.close_members(spool::Pending::cancel);  // No callback runs after this.
  std::cout << "closed\n";
}
