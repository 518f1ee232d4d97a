#include "core/sync/lock_order.hpp"

#include "base/assert.hpp"

#ifdef SPOOL_CHECK_LOCK_ORDER

namespace spool::detail {
namespace {

/// Four bits for each rank, which count the locks of that rank that this thread holds.
thread_local std::uint64_t held_locks = 0;

std::uint64_t one_of(LockRank rank) noexcept {
  return std::uint64_t{1} << (4 * static_cast<int>(rank));
}

}  // namespace

void LockOrder::before_lock() const noexcept {
  const std::uint64_t allowed_of_this_rank = rank_ == LockRank::cancel_state ? 1 : 0;
  const bool in_lock_order = held_locks / one_of(rank_) <= allowed_of_this_rank;
  SPOOL_ASSERT(in_lock_order);
  note_lock();
}

void LockOrder::note_lock() const noexcept { held_locks += one_of(rank_); }

void LockOrder::before_unlock() const noexcept {
  const bool held_by_this_thread = held_locks / one_of(rank_) % 16 != 0;
  SPOOL_ASSERT(held_by_this_thread);
  held_locks -= one_of(rank_);
}

void LockOrder::assert_none_held() noexcept { SPOOL_ASSERT(held_locks == 0); }

}  // namespace spool::detail

#endif
