#include "core/executor/open_promises.hpp"

#include <unordered_map>
#include <vector>

#include "core/executor/drain.hpp"
#include "core/executor/executor_core.hpp"
#include "core/executor/task_control.hpp"

namespace spool::detail {
namespace {

using Owners = std::vector<Ref<ExecutorCore>>;

bool is_open_promise(const TaskBase& task) noexcept {
  const TaskDriver* driver = TaskDriver::of(task);
  return driver != nullptr && driver->role == TaskDriver::Role::promise && !task.phase.has_ended();
}

/// Adds the other executors whose promises it waits for to `owners`, unless that is null.
bool is_stuck(const ExecutorCore& core, const WaitGraph& graph, Owners* owners)
    SPOOL_REQUIRES(graph_lock, executor_lock) {
  const bool can_start_more = !core.queue.empty() && !core.workers.all_blocked();
  if (can_start_more || !core.workers.none_busy() || !core.remote_tasks.empty() ||
      core.counts.reserved + core.counts.ending > 0) {
    return false;
  }
  // From here on, whatever is queued is behind a blocked worker, on a strand or for want of spares.
  // Unchecked, since the analysis does not see that the search calls this under our locks.
  GraphSearch search(graph, [&](const TaskBase& task) SPOOL_UNCHECKED_LOCKING {
    if (is_open_promise(task)) {
      if (owners != nullptr && task.core != &core)
        owners->push_back(Ref<ExecutorCore>::share(task.core));
      return true;
    }
    const TaskDriver* driver = TaskDriver::of(task);
    if (driver == nullptr) return task.core == &core && task.phase.is_unstarted();
    if (task.core == &core && driver->queued != TaskDriver::Queued::no) return true;
    const int thread = driver->mailed_to.load();
    return core.exiting.load() && thread != 0 && thread != os::thread_id();
  });
  for (const TaskBase& task : core.composed_tasks) {
    if (!search.holds_for(task)) return false;
  }
  for (const Visitor& visitor : core.visitors) {
    if (!search.holds_for(*visitor.task)) return false;
  }
  // A worker that runs a step inside its wait has more than one edge, and the last is the one.
  std::unordered_map<const Worker*, const TaskBase*> awaited;
  for (const WaitEdge& edge : graph.edges()) {
    const auto* worker = static_cast<const Worker*>(edge.worker);
    if (worker != nullptr && &worker->core == &core) awaited[worker] = &edge.awaited;
  }
  for (const auto& [worker, task] : awaited) {
    if (!search.holds_for(*task)) return false;
  }
  return std::ssize(awaited) == core.workers.blocked();
}

/// An executor whose own code is waiting for this shutdown counts as stuck.
bool may_yet_set_a_promise(ExecutorCore& owner) {
  if (is_inside(owner)) return false;
  const WaitGraph graph;
  const Section section(owner.lock);
  return !is_stuck(owner, graph, nullptr);
}

}  // namespace

bool only_promises_are_left(const ExecutorCore& core, const WaitGraph& graph) {
  if (core.counts.reserved + core.counts.ending > 0) return false;
  GraphSearch waits_for_promise(graph, is_open_promise);
  int explained = 0;
  for (const TaskBase& task : core.composed_tasks) {
    if (TaskDriver::of(task)->role == TaskDriver::Role::work) return false;
    if (!waits_for_promise.holds_for(task)) return false;
    ++explained;
  }
  return explained == core.counts.unfinished();
}

bool is_stuck_on_promises(const ExecutorCore& core, const WaitGraph& graph) {
  return is_stuck(core, graph, nullptr);
}

bool cancel_open_promises(ExecutorCore& core) {
  std::vector<TaskHandle> tasks;
  Owners owners;
  {
    const WaitGraph graph;
    const Section section(core.lock);
    for (TaskBase& task : core.composed_tasks) {
      if (is_open_promise(task)) tasks.push_back(TaskAccess::share<TaskHandle>(task));
    }
    if (tasks.empty() && is_stuck(core, graph, &owners)) core.share_composed_tasks(tasks);
  }
  for (std::size_t index = 0; index < owners.size(); ++index) {
    if (index > 0 && owners[index] == owners[index - 1]) continue;
    if (!core.exiting.load() && may_yet_set_a_promise(*owners[index])) return false;
  }
  Canceller canceller;
  const Cancellation cancellation =
      cancelled_now(CancelReason::shutdown, "nothing is left that could set the promise");
  for (const TaskHandle& task : tasks) request_cancel(task, cancellation, canceller);
  canceller.run();
  return !canceller.empty();
}

}  // namespace spool::detail
