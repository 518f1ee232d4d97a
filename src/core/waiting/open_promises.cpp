#include "core/waiting/open_promises.hpp"

#include <unordered_map>
#include <vector>

#include "core/executor/executor_core.hpp"
#include "core/executor/task_control.hpp"
#include "core/waiting/drain.hpp"

namespace spool::detail {
namespace {

using Owners = std::vector<Ref<ExecutorCore>>;

bool is_open_promise(const TaskBase& task) noexcept {
  return is_promise(task) && !task.phase.has_ended();
}

/// Whether each composed task passes the test. The next call begins with the one that did not, so
/// that many open promises are not gone through again at each change.
template <class Test>
bool all_composed(ExecutorCore& core, Test test) SPOOL_REQUIRES(executor_lock) {
  for (TaskBase& task : core.composed_tasks) {
    if (is_open_promise(task) || test(task)) continue;
    core.composed_tasks.rotate_to(task);
    return false;
  }
  return true;
}

/// Adds the other executors whose promises it waits for to `owners`, unless that is null. Whatever
/// the calling thread is inside cannot go on either.
bool is_stuck(ExecutorCore& core, const WaitGraph& graph, Owners* owners)
    SPOOL_REQUIRES(graph_lock, executor_lock) {
  const bool can_start_more = !core.queue.empty() && !core.workers.all_blocked();
  if (can_start_more || core.helpers.may_find_work() || !core.workers.none_busy() ||
      !core.remote_tasks.empty() || core.counts.reserved + core.counts.ending > 0) {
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
    if (Frame::count(&task) > 0 && !task.phase.has_ended()) return true;
    const TaskDriver* driver = TaskDriver::of(task);
    if (driver == nullptr) return task.core == &core && task.phase.is_unstarted();
    if (task.core == &core && driver->queued != TaskDriver::Queued::no) return true;
    const int thread = driver->mailed_to.load();
    return core.exiting.load() && thread != 0 && thread != os::thread_id();
  });
  const auto holds = [&](const TaskBase& task)
                         SPOOL_UNCHECKED_LOCKING { return search.holds_for(task); };
  if (!all_composed(core, holds)) return false;
  for (const Visitor& visitor : core.visitors) {
    if (!search.holds_for(*visitor.task)) return false;
  }
  // A worker that runs a step inside its wait has more than one edge, and the last is the one.
  std::unordered_map<const Worker*, const TaskBase*> awaited;
  for (const WaitEdge& edge : graph.edges()) {
    const auto* worker = static_cast<const Worker*>(edge.worker);
    if (worker != nullptr && &worker->core == &core) awaited[worker] = &edge.awaited;
  }
  const Worker* caller = Worker::current();
  if (caller != nullptr && &caller->core == &core) awaited[caller] = nullptr;
  for (const auto& [worker, task] : awaited) {
    if (task != nullptr && !search.holds_for(*task)) return false;
  }
  return std::ssize(awaited) == core.workers.blocked();
}

bool may_yet_set_a_promise(ExecutorCore& owner, const WaitGraph& graph) SPOOL_REQUIRES(graph_lock) {
  // From a reply or a destructor, the caller is among the executor's counts, and not to be told
  // apart.
  const Worker* caller = Worker::current();
  if (is_inside(owner) && (caller == nullptr || &caller->core != &owner)) return false;
  const Section section(owner.lock);
  const int stuck_replies =
      owner.counts.worker_replies + ThreadState::current().mailbox.count_replies_of(&owner);
  return owner.replies_pending() > stuck_replies || !is_stuck(owner, graph, nullptr);
}

/// Cancelling only these lets their endings reach the continuations behind them.
bool waits_outside(const TaskBase& task, const ExecutorCore& core) SPOOL_REQUIRES(graph_lock) {
  const TaskDriver& driver = *TaskDriver::of(task);
  for (const Dependency& dependency : driver.sources) {
    if (dependency.source != nullptr && dependency.source->core != &core) return true;
  }
  return driver.mailed_to.load() != 0;
}

}  // namespace

bool only_promises_are_left(ExecutorCore& core, const WaitGraph& graph) {
  const WorkCounts& counts = core.counts;
  if (counts.reserved + counts.ending + counts.steps + counts.callbacks + counts.waiting > 0 ||
      !core.remote_tasks.empty()) {
    return false;
  }
  GraphSearch search(graph, is_open_promise);
  const auto waits_for_promise = [&](const TaskBase& task) SPOOL_UNCHECKED_LOCKING {
    return TaskDriver::of(task)->role != TaskDriver::Role::work && search.holds_for(task);
  };
  if (!all_composed(core, waits_for_promise)) return false;
  int explained = 0;
  for ([[maybe_unused]] const TaskBase& task : core.composed_tasks) ++explained;
  return explained == counts.unfinished();
}

bool is_stuck_on_promises(ExecutorCore& core, const WaitGraph& graph) {
  return is_stuck(core, graph, nullptr);
}

PromiseSweep cancel_open_promises(ExecutorCore& core) {
  std::vector<TaskHandle> tasks;
  Owners owners;
  Canceller canceller;
  {
    // A thread that sets a promise stays counted as ending until it gets this lock. So what is
    // found to be stuck here stays so until the flags are set.
    const WaitGraph graph;
    bool has_own = false;
    {
      const Section section(core.lock);
      if (!is_stuck(core, graph, &owners)) return {.look_again = true};
      core.share_composed_tasks(tasks);
      for (const TaskBase& task : core.composed_tasks) has_own = has_own || is_open_promise(task);
    }
    for (std::size_t index = 0; index < owners.size() && !has_own; ++index) {
      if (index > 0 && owners[index] == owners[index - 1]) continue;
      if (!core.exiting.load() && may_yet_set_a_promise(*owners[index], graph)) {
        return {.busy_owner = owners[index]};
      }
    }
    const Cancellation cancellation =
        cancelled_now(CancelReason::shutdown, "nothing is left that could set the promise");
    for (const TaskHandle& handle : tasks) {
      const TaskBase& task = *TaskAccess::task(handle);
      if (has_own ? is_open_promise(task) : waits_outside(task, core)) {
        request_cancel(handle, cancellation, canceller);
        TaskDriver::of(task)->cancel_upstream(cancellation, canceller);
      }
    }
  }
  canceller.run();
  return {.look_again = !canceller.empty()};
}

}  // namespace spool::detail
