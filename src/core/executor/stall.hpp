#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <spool/detail/task_base.hpp>
#include <spool/executor_options.hpp>

#include "core/dispatch/blocker.hpp"

// What the reports of stalls share. StallWatch and StarvationWatch find most of them.

namespace spool::detail {

/// How long to leave between two looks for a stall.
Time stall_period(const ExecutorOptions& options) noexcept;
/// Such as "5 s".
std::string stall_time(const ExecutorOptions& options);
/// Begins the message with "spool: stall: ", and calls the handler. Hold no lock.
void report_stall(const ExecutorOptions& options, Stall stall) noexcept;

/// Names the task, and what it waits for in the end.
std::string describe_chain(const TaskBase& task);
/// Says what an executor's workers and composed tasks are doing, and names the first of them.
Stall describe_work(ExecutorCore& core);
/// For a wait for idle: the oldest reply that waits for a thread, if there is one.
std::optional<Stall> describe_undelivered_reply(ExecutorCore& core);

/// If the calling thread is inside exit(), ends all waits for other threads to run the executor's
/// replies. Those threads may never run one again.
void notice_exit(ExecutorCore& core) noexcept;

/// Waits for a signal that only a reply on `target` can give, and reports a stall. `who` comes
/// before this thread's name in the report. False if the process is exiting.
bool await_reply_signal(ExecutorCore& core, const Ref<Signal>& signal, Blocker& blocker,
                        const std::string& task, const ThreadState& target, std::string_view who);

void report_stalled_reply(const ExecutorCore& core, const std::string& task, int target_id,
                          std::string_view who) noexcept;
void report_stalled_step(const ExecutorCore& core, const std::string& task, int target_id) noexcept;

}  // namespace spool::detail
