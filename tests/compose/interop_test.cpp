// spool beside std::stop_token and other libraries' coroutines.

#include <coroutine>
#include <stop_token>

#include "compose/support.hpp"

namespace spool::test {
namespace {

#ifdef __cpp_lib_jthread
TEST(Tokens, EveryFunctionMayTakeEitherKind) {
  Count started{0};
  Count stopped{0};
  const auto on_stop = [&](const std::stop_token& stop) {
    ++started;
    await([&] { return stop.stop_requested(); });
    ++stopped;
  };
  const auto on_cancel = [&](const CancelToken& token) { on_stop(std::stop_token(token)); };
  Executor pool({.workers = 9});
  const auto one = pool.submit([] { return 1; });
  pool.submit(on_stop);
  pool.post(on_stop);
  Strand(pool).submit(on_stop);
  pool.submit(nothing).then(on_stop);
  one.then([&](int, const std::stop_token& stop) { on_stop(stop); });
  one.then([&](int, const CancelToken& token) { on_cancel(token); });
  one.finally([&](Task<int>&, const CancelToken& token) { on_cancel(token); });
  pool.bulk(1, [&](std::size_t, const std::stop_token& stop) { on_stop(stop); });
  pool.bulk(1, [&](std::size_t, const CancelToken& token) { on_cancel(token); });
  await(started, 9);
  pool.shutdown(Pending::cancel);
  EXPECT_EQ(stopped, 9);
}
#endif

/// Another library's coroutine, which starts at once and frees itself.
struct Detached {
  struct promise_type {
    Detached get_return_object() const noexcept { return {}; }
    std::suspend_never initial_suspend() const noexcept { return {}; }
    std::suspend_never final_suspend() const noexcept { return {}; }
    void return_void() const noexcept {}
    void unhandled_exception() const { ADD_FAILURE(); }
  };
};

Detached note_outcome(Task<int> task, Log& log) {
  try {
    const int& kept = co_await task;
    EXPECT_EQ(&kept, &task.get());
    log.add(std::to_string(co_await std::move(task)));
  } catch (const std::exception& error) {
    log.add(error.what());
  }
  log.add(os::thread_name(thread_id()));
}

TEST(ForeignCoroutine, AwaitsATaskAndGoesOnInAWorker) {
  Log log;
  Executor pool({.workers = 1, .name = "pool"});
  const Promise<int> good(pool);
  const Promise<int> bad(pool);
  note_outcome(good.task(), log);
  note_outcome(bad.task(), log);
  good.set_value(4);
  bad.set_error(std::make_exception_ptr(std::runtime_error("planned")));
  pool.wait_idle();
  EXPECT_EQ(log.text(), "4 pool-1 planned pool-1");
}

TEST(ForeignCoroutine, IsResumedEvenByAShutdown) {
  for (const Pending pending : {Pending::run, Pending::cancel}) {
    Log log;
    Executor pool({.workers = 1});
    const Promise<int> open(pool);
    note_outcome(open.task(), log);
    pool.shutdown(pending);
    EXPECT_TRUE(mentions(log.text(), {"cancelled (shutdown)"}));
  }
}

/// Another library's awaiter, which does as its function says.
template <class Suspend>
class Foreign {
 public:
  explicit Foreign(Suspend suspend) : suspend_(suspend) {}
  bool await_ready() const noexcept { return false; }
  auto await_suspend(std::coroutine_handle<> waiter) const { return suspend_(waiter); }
  int await_resume() const noexcept { return 1; }

 private:
  Suspend suspend_;
};

struct WithOperator {
  auto operator co_await() const {
    return Foreign([](std::coroutine_handle<>) { return false; });
  }
};

TEST(ForeignAwaiter, OfEveryKindLeavesACoroutineInItsPlace) {
  using Handle = std::coroutine_handle<>;
  Executor pool({.workers = 1});
  Executor other({.workers = 1});
  const Dispatcher here = Dispatcher::current();
  const auto task = pool.spawn([&]() -> Coroutine<int> {
    co_await resume_on(here);
    co_await std::suspend_never();
    co_await std::suspend_always();
    int sum = co_await WithOperator();
    sum += co_await Foreign([](Handle waiter) { waiter.resume(); });
    sum += co_await Foreign([](Handle waiter) { return waiter; });
    sum += co_await Foreign([&](Handle waiter) { other.post(waiter); });
    EXPECT_TRUE(here.is_current());
    co_return sum;
  });
  EXPECT_EQ(task.get(), 4);
}

TEST(ForeignAwaiter, ThatThrowsOrDropsTheCoroutineEndsTheAwait) {
  Executor pool({.workers = 1});
  const auto outcome = [&](auto suspend) {
    return error_of(pool.spawn([&]() -> Coroutine<> { co_await Foreign(suspend); }));
  };
  EXPECT_EQ(outcome([](std::coroutine_handle<>) { fail(); }), "planned");
  EXPECT_EQ(outcome([](std::coroutine_handle<> waiter) { waiter.destroy(), fail(); }), "planned");
  EXPECT_TRUE(mentions(outcome([](std::coroutine_handle<> waiter) { waiter.destroy(); }),
                       {"cancelled", "never resume"}));
}

}  // namespace
}  // namespace spool::test
