#include <chrono>

#include <spool/spool.hpp>

using namespace std::chrono_literals;

/// Starts every thread that the core shares, and returns how many replies ran.
extern "C" [[gnu::visibility("default")]] int use_everything() {
  int replies = 0;
  spool::Executor& pool = spool::Executor::shared();
  pool.submit([] {}, [&](auto&) { ++replies; }, {.reply_on = spool::Dispatcher::current()});
  pool.wait_idle();
  const spool::Event fired;
  const spool::Timer timer([&] { fired.set(); });
  timer.arm(1ms);
  fired.wait();
  spool::CancelSource(1ms).token().wait();
  return replies;
}

extern "C" [[gnu::visibility("default")]] const void* shared_executor() {
  return &spool::Executor::shared();
}
