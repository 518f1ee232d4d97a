#pragma once

#include "core/executor/executor_core.hpp"
#include "core/task/wait_graph.hpp"

// An open promise is not work, nor is whatever only waits for one. The executor's counts cannot
// tell that, so a wait for idle asks here.

namespace spool::detail {

/// Whether all that the executor counts as unfinished is open promises, and continuations and joins
/// that wait for those.
bool only_promises_are_left(ExecutorCore& core, const WaitGraph& graph)
    SPOOL_REQUIRES(graph_lock, executor_lock);

/// Whether nothing in the executor can go on until a promise is set. Coroutines, blocked workers
/// and what is queued behind those may all wait for one. At exit, a step that another thread has
/// yet to run is as stuck as a promise.
bool is_stuck_on_promises(ExecutorCore& core, const WaitGraph& graph)
    SPOOL_REQUIRES(graph_lock, executor_lock);

struct PromiseSweep {
  /// It has cancelled something, or the executor is no longer stuck.
  bool look_again = false;
  /// Otherwise, an executor that may yet set a promise, if that is the reason.
  Ref<ExecutorCore> busy_owner{};
};

/// For a shutdown that has found so. Cancels the executor's promises. If it has none, it cancels
/// its tasks that wait for another executor's, once that one is stuck too.
PromiseSweep cancel_open_promises(ExecutorCore& core);

}  // namespace spool::detail
