// How an executor behaves as part of a process: its threads, and exit.

#include <cstdint>
#include <cstdlib>

#include "core/support.hpp"

namespace spool::test {
namespace {

TEST(Threads, HaveTheStackSizeThatWasAskedFor) {
  constexpr std::size_t size = 48 << 20;
  Executor pool({.workers = 1, .stack_size = size});
  EXPECT_GE(pool.submit(stack_size).get(), size);
  const auto on_a_spare = pool.submit([&] {
    const auto inner = pool.submit(stack_size);
    inner.wait(1h);
    return inner.get();
  });
  EXPECT_GE(on_a_spare.get(), size);
  EXPECT_THROW(Executor({.stack_size = SIZE_MAX / 2 + 1}), std::system_error);
}

TEST(Threads, ALongNameIsShortenedRatherThanLost) {
  Executor pool({.workers = 1, .name = "thumbnails-of-the-open-document"});
  const auto name = pool.submit([] { return os::thread_name(thread_id()); }).get();
  EXPECT_TRUE(name.starts_with("thumbnail")) << name;
}

TEST(Process, AStaticExecutorFinishesItsWorkAtExit) {
  in_fresh_process([] {
    static Count runs{0};
    static const auto check = on_destruction([] {
      if (runs != 101) std::_Exit(1);
    });
    static Executor pool({.workers = 2});
    static const Timer timer(pool, nothing);
    static const auto late_user = on_destruction([] { pool.submit(counting(runs)).get(); });
    timer.arm(0s, {.period = 1ms});
    for (int i = 0; i < 100; ++i) {
      pool.submit(counting(runs), ignore_reply,
                  {.dispatch = i % 2 == 0 ? Dispatch::synchronize : Dispatch::queued});
    }
  });
}

TEST(Process, ATaskMayCallExit) {
  in_fresh_process([] {
    static Executor pool({.workers = 2});
    pool.post([] { std::exit(0); });
    Gate().pass();
  });
}

TEST(Process, TheSharedExecutorServesByDefaultAndNeverHoldsUpExit) {
  in_fresh_process([] {
    static Count runs{0};
    EXPECT_EQ(&Executor::shared(), &Executor::shared());
    const Work work(counting(runs));
    work.submit();
    Executor::shared().wait_idle();
    EXPECT_EQ(runs, 1);
    Executor::shared().post([] { Event().wait(); });
    await([] { return Executor::shared().stats().blocked == 1; });
  });
}

}  // namespace
}  // namespace spool::test
