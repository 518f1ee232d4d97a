// Awaiting the whole of a chain.
//
// A continuation that is cancelled ends at once, while its source may run on, and use the frame of
// whoever awaits the chain. So it keeps that source as its `upstream_`, and so does each link after
// it. Whatever waits for the chain goes on along those until none is left.
//
// An await's or a when_all's cancellation passes through a finally, which then runs once all before
// it has ended, and through a when_any, which then ends once all of its inputs have.

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "core/compose/driver.hpp"
#include "core/executor/task_control.hpp"
#include "core/task/wait_graph.hpp"

namespace spool::detail {
namespace {

/// A handle, a reply or a group that it named says that someone else wants the outcome.
bool only_its_chain_holds(const TaskBase& link, std::uint32_t own_handles = 0) noexcept {
  const TaskExtras* options = options_of(link);
  if (options != nullptr && options->inherits_group) ++own_handles;
  return link.life.handles() == own_handles && !link.is(TaskBase::has_reply);
}

Cancellation reason_for_earlier_link(const TaskBase& ended) {
  if (ended.phase.state() == TaskState::cancelled) return why_cancelled(ended);
  if (const Cancellation* asked = cancellation_of(ended)) return *asked;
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

// Each walk halves the way for the next, or a wait that asks after every link would be quadratic.
TaskBase* unfinished_link(const TaskBase& ended) noexcept {
  Driver* later = nullptr;
  for (const TaskBase* task = &ended; task->is(TaskBase::composed);) {
    Driver& driver = Driver::of(*task->stepper());
    TaskBase* link = driver.upstream_.get();
    if (link == nullptr) return nullptr;
    if (TaskBase* shortcut = driver.shortcut_.load()) link = shortcut;
    if (!link->life.settled()) return link;
    if (later != nullptr) later->shortcut_.store(link);
    later = &driver;
    task = link;
  }
  return nullptr;
}

void Driver::keep_upstream() noexcept {
  TaskBase* link = std::exchange(followed_, nullptr);
  if (link != nullptr && link->life.settled()) link = unfinished_link(*link);
  if (link == nullptr || is_promise(*link)) return;
  upstream_ = UpstreamPin(*link);
  has_upstream = true;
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
      if (detached_ || (unwinding_ == Unwinding::for_shutdown && link->core != home_.get())) {
        return false;
      }
      try {
        graph.refuse_cycle(*this, *link);
      } catch (const DeadlockError&) {
        return false;  // The link waits for this task, and so cannot be waited for.
      }
      dependency.link = link;
      dependency.upstream = true;
      if (!graph.add(dependency, *link)) continue;
      const bool shields = role == Role::work && shielded_;
      if (!shields && only_its_chain_holds(*link)) {
        cancel_awaited(graph, *link, reason_for_earlier_link(ended), canceller);
      }
    }
    canceller.run_or_hand_over();
    return true;
  }
  return false;
}

void Driver::cancel_earlier_link(const TaskBase& ended, Canceller& canceller) noexcept {
  TaskBase* const link = unfinished_link(ended);
  if (link == nullptr || !only_its_chain_holds(*link)) return;
  const Cancellation reason = reason_for_earlier_link(ended);
  WaitGraph graph;
  cancel_awaited(graph, *link, reason, canceller);
}

TaskBase* Driver::earlier_link(bool cancel) noexcept {
  for (;;) {
    TaskBase* const link = unfinished_link(task);
    if (link == nullptr || !cancel) return link;
    Canceller canceller;
    cancel_earlier_link(task, canceller);
    canceller.run();
    if (!link->life.settled()) return link;
  }
}

void Driver::cancel_awaited(WaitGraph& graph, TaskBase& awaited, const Cancellation& cancellation,
                            Canceller& canceller) noexcept {
  std::vector<TaskBase*> next;
  for (TaskBase* task = &awaited;; task = next.back(), next.pop_back()) {
    if (!task->is(TaskBase::composed) || Driver::of(*task->stepper()).pass_cancel_on(graph, next)) {
      request_cancel(TaskAccess::share<TaskHandle>(*task), cancellation, canceller);
    }
    if (next.empty()) return;
  }
}

bool Driver::pass_cancel_on(WaitGraph& /*graph*/, std::vector<TaskBase*>& next) noexcept {
  if (role != Role::cleanup || task.phase.state() != TaskState::queued) return true;
  TaskBase* const source = awaited_.source;
  if (source == nullptr) return false;
  const bool promised = is_promise(*source);
  // This task's body holds its source, and so does a Promise.
  const bool unshared =
      only_its_chain_holds(*source, (awaited_.upstream ? 0U : 1U) + (promised ? 1U : 0U));
  if (promised && !unshared && !source->phase.has_ended()) return true;
  unwinding_ = Unwinding::for_await;
  awaited_.link = source;
  if (unshared) next.push_back(source);
  return false;
}

bool Driver::outlasts_shutdown() noexcept {
  if (task.phase.state() != TaskState::queued) return false;
  if (role == Role::any) {
    return std::ranges::any_of(sources, [&](const Dependency& input) SPOOL_UNCHECKED_LOCKING {
      return input.source == nullptr || input.source->core == home_.get();
    });
  }
  if (role != Role::cleanup) return false;
  TaskBase* const source = awaited_.source;
  if (source == nullptr) return true;
  if (source->core != home_.get()) return false;
  if (unwinding_ == Unwinding::no) unwinding_ = Unwinding::for_shutdown;
  awaited_.link = source;
  return true;
}

void Driver::cancel_upstream(const Cancellation& cancellation, Canceller& canceller) noexcept {
  std::vector<const Driver*> waiters{this};
  std::unordered_set<const TaskBase*> seen;
  while (!waiters.empty()) {
    const Driver& waiter = *waiters.back();
    waiters.pop_back();
    const bool unwinds = waiter.unwinding_ == Unwinding::for_await;
    if (!waiter.cancels_sources() && !unwinds) continue;
    for (const Dependency& dependency : waiter.sources) {
      TaskBase* const source = dependency.source;
      if (source == nullptr) continue;
      if (dependency.upstream || unwinds) {
        request_cancel(TaskAccess::share<TaskHandle>(*source), cancellation, canceller);
      }
      if (source->is(TaskBase::composed) && seen.insert(source).second) {
        waiters.push_back(&Driver::of(*source->stepper()));
      }
    }
  }
}

}  // namespace spool::detail
