// A DLL that links the core, and has static objects of it.

#include <cstdio>

#include <spool/adapters/win32.hpp>
#include <spool/spool.hpp>

using namespace std::chrono_literals;

namespace {

struct Farewell {
  ~Farewell() { std::fputs("core_user has ended\n", stderr); }
} const farewell;

spool::Executor pool({.workers = 2});  // Its threads start once the loader lock is free.
spool::CleanupGroup group;
const spool::Timer ticker({.executor = pool, .group = &group}, [] {});
const spool::Wait waiter(pool, [](spool::WaitResult) {});

}  // namespace

extern "C" __declspec(dllexport) int start(int keep_busy) {
  if (keep_busy != 0) {
    static const spool::Win32Adapter adapter;
    ticker.arm(0s, {.period = 1ms});
    waiter.arm(spool::handle(spool::Dispatcher::current().handle()), 1h);
    pool.submit([] { spool::Event().wait(); }, {.group = &group});
  }
  return pool.submit([] { return 1; }).get();
}
