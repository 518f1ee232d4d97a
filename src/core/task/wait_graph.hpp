#pragma once

#include <spool/detail/task_base.hpp>

#include "core/dispatch/frame.hpp"

namespace spool::detail {

/// Says, for a scope, that every task which this thread is inside cannot end before `task`.
/// It is made only when a thread is about to sleep with no time-out. The edges of the whole process
/// never form a cycle, because the one that would close it is refused.
class WaitEdge : public Link {
 public:
  /// Throws DeadlockError.
  explicit WaitEdge(const TaskBase& task);
  WaitEdge(const WaitEdge&) = delete;
  WaitEdge& operator=(const WaitEdge&) = delete;
  ~WaitEdge();

  bool holds_up(const TaskBase& task) const noexcept;

  const TaskBase& awaited;
  /// The thread's innermost task, or null. The frames from here outwards outlive the edge.
  const Frame* const waiter;
  int thread_id = 0;
};

}  // namespace spool::detail
