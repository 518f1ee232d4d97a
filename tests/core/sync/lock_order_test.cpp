#include <gtest/gtest.h>

#include "core/sync/lock.hpp"
#include "core/sync/parker.hpp"

namespace spool::test {
namespace {

using detail::Lock;
using detail::LockRank;
using detail::ScopedLock;

void take_both(LockRank first, LockRank second) {
  Lock outer(first);
  Lock inner(second);
  const ScopedLock outer_held(outer);
  const ScopedLock inner_held(inner);
}

TEST(LockOrder, ABreachAbortsEvenWhenNoDeadlockFollows) {
#ifndef SPOOL_CHECK_LOCK_ORDER
  GTEST_SKIP() << "Only debug and sanitizer builds check the lock order";
#endif
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  take_both(LockRank::signal, LockRank::executor);
  take_both(LockRank::cancel_state, LockRank::cancel_state);
  EXPECT_DEATH(take_both(LockRank::executor, LockRank::signal), "in_lock_order");
  EXPECT_DEATH(take_both(LockRank::executor, LockRank::executor), "in_lock_order");
  const auto park_under_a_lock = [] {
    Lock lock;
    const ScopedLock held(lock);
    detail::Parker().park(0);
  };
  EXPECT_DEATH(park_under_a_lock(), "held_locks");
}

}  // namespace
}  // namespace spool::test
