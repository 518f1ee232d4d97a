#pragma once

#include <cstdint>

// When a wait for idle is over. Nothing here reads or changes an executor.

namespace spool::detail {

enum class DrainGoal : std::uint8_t { idle_in_time, idle, shutdown };

/// One consistent reading of what an executor has left, as the waiting thread sees it.
struct Backlog {
  int unfinished = 0;
  /// Of those, what cannot go on until the cancel callback that this thread is in has returned.
  int behind_caller = 0;
  /// All that is unfinished waits for open promises.
  bool only_promises = false;

  int replies = 0;
  int worker_replies = 0;  ///< Of those, the ones that run on a worker...
  int own_replies = 0;     ///< ...and on this thread. Counted only if one of the next two is true.
  bool defers_replies = false;
  bool exiting = false;
};

enum class Verdict : std::uint8_t {
  wait,
  cancel_promises,  ///< A shutdown can go on only if open promises are cancelled.
  idle,
  own_replies_left,  ///< This thread is inside a reply, and cannot run its others yet.
  exiting,           ///< The process is exiting, and what is left needs other threads.
  rest_is_not_work   ///< What is left waits for open promises, or for the caller to return.
};

constexpr Verdict judge(const Backlog& backlog, DrainGoal goal) noexcept {
  if (backlog.unfinished == 0 && backlog.replies == 0) return Verdict::idle;
  if (backlog.unfinished > backlog.behind_caller && !backlog.only_promises) return Verdict::wait;

  // At exit, other threads may never run a reply again.
  int awaited = backlog.exiting ? backlog.own_replies + backlog.worker_replies : backlog.replies;
  // The workers of a stuck executor are blocked, so their replies are stuck too.
  const bool stuck = backlog.only_promises && (goal == DrainGoal::shutdown || backlog.exiting);
  if (stuck) awaited -= backlog.worker_replies;
  const int deferred = backlog.defers_replies ? backlog.own_replies : 0;
  if (awaited > deferred) return Verdict::wait;

  // A deferred reply may yet set a promise, so this comes first.
  if (deferred > 0) {
    return goal == DrainGoal::idle_in_time ? Verdict::wait : Verdict::own_replies_left;
  }
  if (stuck && goal == DrainGoal::shutdown) return Verdict::cancel_promises;
  return backlog.exiting ? Verdict::exiting : Verdict::rest_is_not_work;
}

}  // namespace spool::detail
