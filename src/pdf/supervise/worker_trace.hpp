#pragma once

#include <spool/detail/trace.hpp>

#include "pdf/supervise/operation.hpp"

// Puts what a worker process did on its track of the trace. Call these only if tracing().

namespace spool::pdf::detail {

/// The reply need not have been checked.
void trace_reply(int process, const Operation& operation, const protocol::Reply& reply);
/// For a worker that has just crashed or been killed, `elapsed` into the operation.
void trace_fault(int process, const Operation& operation, Clock::duration elapsed);

}  // namespace spool::pdf::detail
