#pragma once

#include "core/task/wait_graph.hpp"

// An open promise is not work, nor is whatever only waits for one. The executor's counts cannot
// tell that, so a wait for idle asks here.

namespace spool::detail {

/// Whether all that the executor counts as unfinished waits for open promises. Unless `even_work`,
/// a coroutine or a blocked task that does so makes the answer no.
bool only_promises_are_left(const ExecutorCore& core, const WaitGraph& graph, bool even_work)
    SPOOL_REQUIRES(graph_lock, executor_lock);

/// For a shutdown that has found so. Cancels the executor's promises or, if it has none, its tasks
/// that wait for another's. False if there was nothing left to cancel.
bool cancel_open_promises(ExecutorCore& core);

}  // namespace spool::detail
