#pragma once

#include <spool/enums.hpp>

// The caller keeps the core alive.

namespace spool::detail {

class ExecutorCore;

/// Executor::shutdown. Throws DeadlockError.
void shutdown(ExecutorCore& core, Pending pending);
/// The destructor's shutdown, which does not wait where that would be a deadlock.
void abandon(ExecutorCore& core, Pending pending = Pending::run) noexcept;

}  // namespace spool::detail
