#pragma once

#include <cstdint>

namespace spool::detail {

/// The lock order. A thread may wait for a lock only if it comes later in this list than all that
/// the thread holds. No user code runs under any of them, and no thread parks under one.
enum class LockRank : std::uint8_t {
  wait_graph,
  arming,        ///< One Wait's or Timer's.
  reactor,       ///< The reactor's start, its timers, or its descriptors.
  cancel_state,  ///< The one rank that nests: a parent, then its child.
  signal,
  executor,
  group,
  leaf  ///< Nothing is taken under it.
};

/// Debug and sanitizer builds check the order at each acquisition, whether or not a deadlock
/// follows, and abort with a message. In other builds this is empty.
class LockOrder {
 public:
#ifdef SPOOL_CHECK_LOCK_ORDER
  explicit constexpr LockOrder(LockRank rank) noexcept : rank_(rank) {}
  void before_lock() const noexcept;
  void note_lock() const noexcept;
  void before_unlock() const noexcept;
  static void assert_none_held() noexcept;

 private:
  LockRank rank_;
#else
  explicit constexpr LockOrder(LockRank /*rank*/) noexcept {}
  void before_lock() const noexcept {}
  void note_lock() const noexcept {}
  void before_unlock() const noexcept {}
  static void assert_none_held() noexcept {}
#endif
};

}  // namespace spool::detail
