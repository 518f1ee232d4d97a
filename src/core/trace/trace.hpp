#pragma once

#include <string>
#include <string_view>

#include <spool/detail/trace.hpp>

// The events that only the core records. Any lock but a leaf may be held.

namespace spool::detail {

/// Starts a trace that lasts until exit, if SPOOL_TRACE names a file. Only the first call counts.
void trace_if_asked() noexcept;

// Call these only if tracing().
void trace_submit(const void* task, std::string_view name) noexcept;
void trace_ready(const void* task, const void* source) noexcept;
/// `task` is the one that the thread waits for, or null.
void trace_sleep(const void* task) noexcept;
void trace_waking() noexcept;

/// Marks the moment and writes every trace, since the program may never get any further.
void trace_alarm(const char* kind) noexcept;
/// Throws DeadlockError, after such an alarm.
[[noreturn]] void throw_deadlock(const std::string& message);

}  // namespace spool::detail
