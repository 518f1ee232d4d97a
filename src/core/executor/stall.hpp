#pragma once

#include <string>
#include <string_view>

#include <spool/detail/task_base.hpp>

#include "core/dispatch/blocker.hpp"

// Replies that their thread does not run. The thread that is held up notices, so this needs no
// watchdog, and works wherever the reply's thread is stuck.

namespace spool::detail {

/// How long a wait for replies lasts before it calls notice_exit(), which is slow.
inline constexpr Time exit_check_delay = 20'000'000;

/// If the calling thread is inside exit(), ends all waits for other threads to run the executor's
/// replies. Those threads may never run one again.
void notice_exit(ExecutorCore& core) noexcept;

/// Waits for a signal that only a reply on `target` can give, and reports a stall. `who` comes
/// before this thread's name in the report. False if the process is exiting.
bool await_reply_signal(ExecutorCore& core, const Ref<Signal>& signal, Blocker& blocker,
                        const std::string& task, const ThreadState& target, std::string_view who);

/// For a wait for idle: reports the oldest reply that waits for a thread.
void report_stalled_drain(ExecutorCore& core);
void report_stall(const ExecutorCore& core, const std::string& task, int target_id,
                  std::string_view who) noexcept;
void report_stalled_step(const ExecutorCore& core, const std::string& task, int target_id) noexcept;

}  // namespace spool::detail
