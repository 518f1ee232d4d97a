#include <stdexcept>

#include "core/support.hpp"

namespace spool::test {
namespace {

TEST(OnReturn, ActionsRunInOrderAfterTheCallbackAndBeforeAWaitForItEnds) {
  Log log;
  Executor pool({.workers = 1, .on_error = log.note("error")});
  const Work work(pool, [&] {
    this_callback::on_return([] { throw std::runtime_error("action"); });
    this_callback::on_return([&] {
      log.add("first");
      this_callback::on_return(log.note("third"));
    });
    this_callback::on_return(log.note("second"));
    log.add("callback");
  });
  work.submit();
  work.wait_callbacks();
  EXPECT_EQ(log.text(), "callback error first second third");
}

TEST(OnReturn, EachTaskHasItsOwnEvenIfItThrowsOrRunsInsideAnother) {
  Log log;
  Executor pool({.workers = 1});
  pool.post([&] {
    this_callback::on_return(log.note("outer"));
    const auto inner = pool.submit([&] {
      this_callback::on_return(log.note("inner"));
      throw std::runtime_error("failed");
    });
    EXPECT_THROW(inner.get(), std::runtime_error);
    log.add("between");
  });
  pool.wait_idle();
  EXPECT_EQ(log.text(), "inner between outer");
}

TEST(ThisCallback, IsRefusedOutsideACallbackAndInAReply) {
  const auto expect_refusal = [](auto&&...) {
    EXPECT_THROW(this_callback::on_return(nothing), std::logic_error);
    EXPECT_THROW(this_callback::disassociate(), std::logic_error);
  };
  expect_refusal();
  Executor pool({.workers = 1});
  pool.submit(this_callback::disassociate, expect_refusal, {.dispatch = Dispatch::worker}).get();
  pool.post([&] {
    Dispatcher::current().post(expect_refusal);
    EXPECT_EQ(Dispatcher::current().pump(), 1);
  });
}

TEST(Disassociate, ReleasesTheObjectsWaitersButNotTheGroups) {
  Log log;
  Gate before;
  Gate after;
  Executor pool({.workers = 1});
  CleanupGroup group;
  std::optional<Work> work;
  work.emplace(Environment{pool, &group}, [&, capture = on_destruction(log.note("destroyed"))] {
    before.pass();
    this_callback::disassociate();
    this_callback::disassociate();
    after.pass();
    log.add("returned");
  });
  work->submit();
  before.await_arrivals();
  const Thread first = once_blocked([&] { before.open(); });
  work->wait_callbacks();
  work.reset();
  EXPECT_EQ(log.text(), "");
  EXPECT_FALSE(pool.wait_idle(0s));
  const Thread second = once_blocked([&] { after.open(); });
  group.close_members();
  EXPECT_EQ(log.text(), "returned destroyed");
}

TEST(Disassociate, ATimersCallbacksStillDoNotOverlap) {
  Count inside{0};
  Count calls{0};
  Executor pool({.workers = 2});
  const Timer timer(pool, [&] {
    this_callback::disassociate();
    EXPECT_EQ(++inside, 1);
    std::this_thread::sleep_for(1ms);
    --inside;
    ++calls;
  });
  timer.arm(0s, {.period = 100us});
  await(calls, 5);
}

}  // namespace
}  // namespace spool::test
