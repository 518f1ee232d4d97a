#include "core/executor/stall.hpp"

#include <cstdio>

#include "core/executor/executor_core.hpp"
#include "core/report/report.hpp"
#include "os/lifetime.hpp"

namespace spool::detail {
namespace {

void tell_stall_handler(const ExecutorCore& core, const char* part, const std::string& task,
                        int target_id, const std::string& consequence) noexcept {
  trace_alarm("stall");
  const ExecutorOptions& options = core.options();
  try {
    char seconds[32];
    std::snprintf(seconds, sizeof seconds, "%g",
                  static_cast<double>(options.stall_after.count()) / 1e9);
    const Stall stall{
        .task = task,
        .thread = os::thread_name(target_id),
        .thread_id = target_id,
        .message = "spool: stall: " + (part + describe_task(task)) + " has waited " + seconds +
                   " s for " + describe_thread(target_id) + consequence + ", in executor '" +
                   options.name +
                   "'; the first thread must pump its Dispatcher, or block only in calls of spool"};
    options.on_stall ? options.on_stall(stall) : print_line(stall.message);
  } catch (...) {
    report_error(std::current_exception(), "the stall handler", options.on_error);
  }
}

}  // namespace

void notice_exit(ExecutorCore& core) noexcept {
  if (!os::is_exiting()) return;
  Section section(core.lock);
  core.exiting.store(true);
  core.exit_waiters.notify(section);
}

bool await_reply_signal(ExecutorCore& core, const Ref<Signal>& signal, Blocker& blocker,
                        const std::string& task, const ThreadState& target, std::string_view who) {
  const Time start = now();
  const Time stall_at = later(start, core.options().stall_after.count());
  const auto wait = [&](Time pause_at) {
    return blocker.take(signal, {}, pause_at, &core.exiting);
  };
  if (wait(std::min(start + exit_check_delay, stall_at))) return true;
  notice_exit(core);
  const WaitList::Entry entry(core.exit_waiters, core.lock, blocker.thread().parker);
  if (wait(stall_at)) return true;
  if (!core.exiting.load()) report_stall(core, task, target.id, who);
  return wait(os::never);
}

void report_stalled_drain(ExecutorCore& core) {
  // A reply that is not listed has no name, and goes to the home thread.
  std::string task;
  int target_id = core.home().id;
  {
    const Section section(core.lock);
    if (core.replies_pending() == 0) return;
    const TaskExtras* oldest = core.undelivered.front();
    while (oldest != nullptr && !oldest->reply_thread) oldest = List<TaskExtras>::after(*oldest);
    if (oldest != nullptr) {
      task = oldest->name;
      target_id = oldest->reply_thread->id;
    } else if (!core.undelivered.empty()) {
      return;  // A worker is running a long reply, which is slow but no stall.
    }
  }
  report_stall(core, task, target_id, "a wait for idle on");
}

void report_stall(const ExecutorCore& core, const std::string& task, int target_id,
                  std::string_view who) noexcept {
  tell_stall_handler(core, "the reply of ", task, target_id,
                     ", and holds up " + std::string(who) + " " + describe_thread(os::thread_id()));
}

void report_stalled_step(const ExecutorCore& core, const std::string& task,
                         int target_id) noexcept {
  tell_stall_handler(core, "a step of ", task, target_id, "");
}

}  // namespace spool::detail
