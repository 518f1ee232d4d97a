#include "core/executor/task_control.hpp"

#include <memory>
#include <unordered_set>
#include <vector>

#include "core/executor/ending.hpp"
#include "core/executor/executor_core.hpp"
#include "core/task/needed_steps.hpp"
#include "core/task/task_extras.hpp"
#include "core/task/wait_graph.hpp"

namespace spool::detail {

bool request_cancel(const TaskHandle& task, const Cancellation& cancellation,
                    Canceller& canceller) {
  TaskBase& base = *TaskAccess::task(task);
  return !base.phase.has_ended() && canceller.add(cancel_state_of(base), cancellation, &task);
}

bool cancelled_before_start(TaskBase& task) noexcept {
  if (extras_if_any(task) == nullptr) [[likely]] {
    return false;
  }
  const TaskExtras* options = options_of(task);
  if (options != nullptr && options->outer_token.cancelled()) {
    Canceller().add(cancel_state_of(task), *options->outer_token.cancellation());
  }
  return cancellation_of(task) != nullptr;
}

void TaskBase::on_cancel(Canceller& canceller) noexcept {
  TaskDriver* driver = TaskDriver::of(*this);
  driver != nullptr ? driver->on_cancel(canceller) : withdraw(*this);
}

void withdraw(TaskBase& task) noexcept {
  if (task.phase.has_ended()) return;
  if (TaskDriver* driver = TaskDriver::of(task)) return driver->withdraw();
  const Ref<ExecutorCore> core = ExecutorCore::of(task);
  if (core && core->claim(task)) end_cancelled(task);
}

Ref<Signal> settled_signal(TaskBase& task, TaskLife::Watcher watcher) {
  Ref<Signal> signal = extras_of(task).settled.signal();
  race_point();
  if (Wakeups wakeups; !task.life.watch(watcher) || task.phase.has_ended()) {
    let_settle(task);
    signal->post(wakeups);
  }
  return signal;
}

bool await_outcome(TaskBase& task, const Deadline& deadline, Blocker& blocker) {
  const auto settled = [&] { return task.life.settled(); };
  Worker* worker = Worker::of(blocker.thread());
  if (worker != nullptr && deadline.is_never()) help(*worker, task, false);
  if (blocker.spin(settled, deadline)) return true;
  if (deadline.has_passed()) {
    // A poll makes no signal, but it does serve the replies that the task may be stuck behind.
    if (!blocker.until([&] { return task.phase.has_ended(); }, deadline)) return false;
    let_settle(task);
    return true;
  }
  const Blocker::Awaiting awaiting(blocker, {.task = &task});
  const NeededSteps steps(blocker, {.task = &task});
  const Ref<Signal> signal = settled_signal(task, TaskLife::Watcher::thread);
  if (!deadline.is_never()) return blocker.take(signal, deadline);
  if (worker != nullptr && task.is(TaskBase::composed)) {
    worker->core.helpers.wait(*worker, task, signal, blocker);
    return true;
  }
  const WaitEdge edge(task, worker, worker != nullptr ? worker->strands : nullptr);
  return blocker.take(signal);
}

bool await_last_link(TaskBase& task, const Deadline& deadline, Blocker& blocker) {
  TaskDriver* const driver = TaskDriver::of(task);
  if (driver == nullptr || !driver->has_source()) return await_outcome(task, deadline, blocker);
  driver->chain_waiters.fetch_add(1);
  const auto leave = [](TaskDriver* awaited) { awaited->chain_waiters.fetch_sub(1); };
  const std::unique_ptr<TaskDriver, decltype(leave)> counted(driver);
  if (driver->left_chain.load()) driver->earlier_link(true);
  return await_outcome(task, deadline, blocker);
}

void await_free_sources(TaskBase& stuck, Blocker& blocker) {
  std::vector<TaskPin> found;
  std::unordered_set<const TaskBase*> seen;
  const auto add = [&](TaskBase* task) {
    if (task != nullptr && !is_promise(*task) && seen.insert(task).second)
      found.emplace_back(*task);
  };
  const auto add_sources = [&](const TaskBase& task) {
    const TaskDriver* const driver = TaskDriver::of(task);
    if (driver == nullptr) return;
    const WaitGraph graph;
    for (const Dependency& dependency : driver->sources) {
      if (!dependency.passive) add(dependency.source);
    }
  };
  add_sources(stuck);
  // NOLINTNEXTLINE(modernize-loop-convert): it grows
  for (std::size_t index = 0; index < found.size(); ++index) {
    TaskBase& task = *found[index].get();
    try {
      await_outcome(task, {}, blocker);
      if (TaskDriver* driver = TaskDriver::of(task)) add(driver->earlier_link(true));
    } catch (const DeadlockError&) {
      add_sources(task);
    }
  }
}

bool await_earlier_links(TaskBase& ended, const Deadline& deadline, Blocker& blocker, bool cancel) {
  TaskDriver* const driver = TaskDriver::of(ended);
  if (driver == nullptr) return true;
  while (TaskBase* link = driver->earlier_link(cancel)) {
    Canceller::finish_enclosing();
    try {
      if (!(cancel ? await_last_link : await_outcome)(*link, deadline, blocker)) return false;
    } catch (const DeadlockError&) {
      if (cancel) await_free_sources(*link, blocker);
      break;
    }
  }
  return true;
}

}  // namespace spool::detail
