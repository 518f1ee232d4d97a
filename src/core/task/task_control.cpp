#include "core/task/task_control.hpp"

#include <optional>

#include "core/executor/executor_core.hpp"
#include "core/task/task_extras.hpp"
#include "core/task/wait_graph.hpp"

namespace spool::detail {

bool request_cancel(const TaskHandle& task, const Cancellation& cancellation,
                    Canceller& canceller) {
  TaskBase& base = *TaskAccess::task(task);
  return !has_ended(base) && canceller.add(cancel_state_of(base), cancellation, &task);
}

void withdraw(TaskBase& task) noexcept {
  if (has_ended(task)) return;
  if (const Ref<ExecutorCore> core = ExecutorCore::of(task)) core->withdraw(task);
}

Ref<Signal> settled_signal(TaskBase& task) {
  Ref<Signal> signal = extras_of(task).settled.signal();
  race_point();
  if (Wakeups wakeups; !task.life.watch() || has_ended(task)) {
    ExecutorCore::let_settle(task);
    signal->post(wakeups);
  }
  return signal;
}

bool await_outcome(TaskBase& task, const Deadline& deadline, Blocker& blocker) {
  const auto settled = [&] { return task.life.settled(); };
  Worker* worker = blocker.thread().worker;
  if (worker != nullptr && deadline.is_never() && !has_ended(task)) {
    worker->core.run_if_waiting(*worker, task);
  }
  if (blocker.spin(settled, deadline)) return true;
  if (deadline.has_passed()) {
    // A poll makes no signal, but it does serve the replies that the task may be stuck behind.
    if (!blocker.until([&] { return has_ended(task); }, deadline)) return false;
    ExecutorCore::let_settle(task);
    return true;
  }
  std::optional<WaitEdge> edge;
  if (deadline.is_never()) edge.emplace(task);
  return blocker.take(settled_signal(task), deadline);
}

}  // namespace spool::detail
