// Awaiting the whole of a chain.
//
// A continuation that is cancelled ends at once, while its source may run on, and use the frame of
// whoever awaits the chain. So it keeps that source as its `upstream_`, and so does each link after
// it. An await or a when_all goes on along those until none is left.

#include <unordered_set>
#include <vector>

#include "core/compose/driver.hpp"
#include "core/executor/task_control.hpp"
#include "core/task/wait_graph.hpp"

namespace spool::detail {
namespace {

/// A handle, a group's included, or a reply says that someone else wants the outcome.
bool only_its_chain_holds(const TaskBase& link) noexcept {
  return link.life.handles() == 0 && !link.is(TaskBase::has_reply);
}

/// An open promise has no body, and may never be set.
bool is_promise(const TaskBase& link) noexcept {
  const TaskDriver* driver = TaskDriver::of(link);
  return driver != nullptr && driver->role == TaskDriver::Role::promise;
}

Cancellation reason_for_earlier_link(const TaskBase& ended) {
  if (ended.phase.state() == TaskState::cancelled) return why_cancelled(ended);
  return cancelled_now(CancelReason::superseded, "a later link of its chain was cancelled");
}

}  // namespace

UpstreamPin::UpstreamPin(TaskBase& task) noexcept : task_(&task) {
  if (extras_of(task).upstream_pins.fetch_add(1) == 0) task.life.add_pin();
}

UpstreamPin::~UpstreamPin() {
  if (task_ != nullptr && extras_if_any(*task_)->upstream_pins.fetch_sub(1) == 1) {
    task_->release(TaskLife::pin);
  }
}

// In this order: once the shared pin is the only owner, only its holders can add another holder.
bool UpstreamPin::is_last() const noexcept {
  return task_ != nullptr && task_->life.is_last(TaskLife::pin) &&
         extras_if_any(*task_)->upstream_pins.load() == 1;
}

TaskBase* unfinished_link(const TaskBase& ended) noexcept {
  for (const TaskBase* task = &ended; task->is(TaskBase::composed);) {
    TaskBase* const link = Driver::of(*task->stepper()).upstream_.get();
    if (link == nullptr || !link->life.settled()) return link;
    task = link;
  }
  return nullptr;
}

void Driver::keep_upstream() noexcept {
  TaskBase* link = std::exchange(followed_, nullptr);
  if (link != nullptr && link->life.settled()) link = unfinished_link(*link);
  if (link != nullptr && !is_promise(*link)) upstream_ = UpstreamPin(*link);
}

void Driver::release_upstream() noexcept {
  while (upstream_.is_last() && upstream_.get()->is(TaskBase::composed)) {
    upstream_ = std::move(Driver::of(*upstream_.get()->stepper()).upstream_);
  }
}

bool Driver::await_upstream(Dependency& dependency) noexcept {
  if (dependency.link == nullptr) return false;
  const TaskBase& ended = *dependency.link;
  while (TaskBase* link = unfinished_link(*dependency.link)) {
    Canceller canceller;
    {
      WaitGraph graph;
      try {
        graph.refuse_cycle(*this, *link);
      } catch (const DeadlockError&) {
        return false;  // The link waits for this task, and so cannot be waited for.
      }
      dependency.link = link;
      dependency.upstream = true;
      if (!graph.add(dependency, *link)) continue;
      if (cancels_sources() && only_its_chain_holds(*link)) {
        request_cancel(TaskAccess::share<TaskHandle>(*link), reason_for_earlier_link(ended),
                       canceller);
      }
    }
    canceller.run_or_hand_over();
    return true;
  }
  return false;
}

void Driver::cancel_upstream(const Cancellation& cancellation, Canceller& canceller) noexcept {
  std::vector<const Driver*> waiters{this};
  std::unordered_set<const TaskBase*> seen;
  while (!waiters.empty()) {
    const Driver& waiter = *waiters.back();
    waiters.pop_back();
    if (!waiter.cancels_sources()) continue;
    for (const Dependency& dependency : waiter.sources) {
      TaskBase* const source = dependency.source;
      if (source == nullptr) continue;
      if (dependency.upstream) {
        request_cancel(TaskAccess::share<TaskHandle>(*source), cancellation, canceller);
      }
      if (source->is(TaskBase::composed) && seen.insert(source).second) {
        waiters.push_back(&Driver::of(*source->stepper()));
      }
    }
  }
}

}  // namespace spool::detail
