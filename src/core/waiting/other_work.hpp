#pragma once

#include "core/dispatch/stall_watch.hpp"

namespace spool::detail {

/// For a thread that is inside a closed executor, but is not one of its workers. Waits for the jobs
/// that can end before the caller does, and reports any task that is left.
void await_other_work(ExecutorCore& core, BlockingCall call) noexcept;

}  // namespace spool::detail
