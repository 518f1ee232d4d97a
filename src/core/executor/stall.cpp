// Telling the user that a reply is not being delivered. The thread that is held up does it, so
// this needs no thread of its own and works wherever the reply's thread is stuck.

#include <cstdio>

#include "core/executor/executor_core.hpp"
#include "core/process/report.hpp"

namespace spool::detail {

void ExecutorCore::await_reply_signal(const Ref<Signal>& signal, Blocker& blocker,
                                      const std::string& task, const ThreadState& target,
                                      std::string_view who) {
  if (blocker.take(signal, {}, later(now(), options_.stall_after.count()))) return;
  report_stall(task, target.id, who);
  blocker.take(signal);
}

void ExecutorCore::report_stalled_drain() {
  // A reply that is not listed has no name, and goes to the home thread.
  std::string task;
  int target_id = home_->id;
  {
    const Section section(lock_);
    if (replies_pending() == 0) return;
    const TaskExtras* oldest = undelivered_.front();
    while (oldest != nullptr && !oldest->reply_thread) oldest = List<TaskExtras>::after(*oldest);
    if (oldest != nullptr) {
      task = oldest->name;
      target_id = oldest->reply_thread->id;
    } else if (!undelivered_.empty()) {
      return;  // A worker is running a long reply, which is slow but no stall.
    }
  }
  report_stall(task, target_id, "a wait for idle on");
}

void ExecutorCore::report_stall(const std::string& task, int target_id,
                                std::string_view who) noexcept {
  try {
    char seconds[32];
    std::snprintf(seconds, sizeof seconds, "%g",
                  static_cast<double>(options_.stall_after.count()) / 1e9);
    const Stall stall{
        .task = task,
        .thread = os::thread_name(target_id),
        .thread_id = target_id,
        .message = "spool: stall: the reply of " + describe_task(task) + " has waited " + seconds +
                   " s for " + describe_thread(target_id) + ", and holds up " + std::string(who) +
                   " " + describe_thread(os::thread_id()) + ", in executor '" + options_.name +
                   "'; the first thread must pump its Dispatcher, or block only in calls of spool"};
    options_.on_stall ? options_.on_stall(stall) : print_line(stall.message);
  } catch (...) {
    report_error(std::current_exception(), "the stall handler", options_.on_error);
  }
}

}  // namespace spool::detail
