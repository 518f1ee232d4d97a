#include "core/executor/open_promises.hpp"

#include <vector>

#include "core/executor/executor_core.hpp"
#include "core/executor/task_control.hpp"

namespace spool::detail {

bool only_promises_are_left(const ExecutorCore& core, const WaitGraph& graph, bool even_work) {
  if (!core.queue.empty() && !core.workers.all_blocked()) return false;
  GraphSearch waits_for_promise(graph);
  int explained = 0;
  for (const TaskBase& task : core.composed_tasks) {
    if (!even_work && TaskDriver::of(task)->role == TaskDriver::Role::work) return false;
    if (!waits_for_promise.holds_for(task)) return false;
    ++explained;
  }
  if (!even_work) return explained == core.counts.unfinished();
  for (const Visitor& visitor : core.visitors) {
    if (!waits_for_promise.holds_for(*visitor.task)) return false;
    ++explained;
  }
  // A worker that runs a step inside its wait has more than one edge, and the last is the one.
  std::unordered_map<const Worker*, const TaskBase*> blocked;
  for (const WaitEdge& edge : graph.edges()) {
    const auto* worker = static_cast<const Worker*>(edge.worker);
    if (worker != nullptr && &worker->core == &core) blocked[worker] = &edge.awaited;
  }
  for (const auto& [worker, awaited] : blocked) {
    if (waits_for_promise.holds_for(*awaited)) explained += worker->running;
  }
  return explained == core.counts.unfinished();
}

bool cancel_open_promises(ExecutorCore& core) {
  std::vector<TaskHandle> tasks;
  {
    const Section section(core.lock);
    for (TaskBase& task : core.composed_tasks) {
      if (TaskDriver::of(task)->role != TaskDriver::Role::promise) continue;
      tasks.push_back(TaskAccess::share<TaskHandle>(task));
    }
    if (tasks.empty()) core.share_composed_tasks(tasks);
  }
  Canceller canceller;
  const Cancellation cancellation =
      cancelled_now(CancelReason::shutdown, "nothing is left that could set the promise");
  for (const TaskHandle& task : tasks) request_cancel(task, cancellation, canceller);
  canceller.run();
  return !canceller.empty();
}

}  // namespace spool::detail
