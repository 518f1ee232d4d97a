#include <stdexcept>

#include <spool/promise.hpp>

#include "core/compose/driver.hpp"
#include "core/task/wait_graph.hpp"

namespace spool::detail {
namespace {

/// It has no step: its first hold is never dropped, and whoever claims the task ends it.
class PromiseDriver final : public Driver {
 public:
  PromiseDriver(TaskBase& its_task, const Place& place) noexcept
      : Driver(its_task, Role::promise, place.executor, {}) {
    ++WaitGraph::promises;
  }
  ~PromiseDriver() override { --WaitGraph::promises; }
};

}  // namespace

void start_promise(Unstarted unstarted, const Executor& executor, const TaskOptions& options) {
  Driver::start<PromiseDriver>(unstarted, Admission::uncharged, options, lane_for(Priority::normal),
                               executor);
}

PromiseState::~PromiseState() {
  if (!handle || task().fork_guard.inherited() || !claim()) return;
  end(std::make_exception_ptr(BrokenPromise("spool: the Promise of " +
                                            describe_task(name_of(task())) +
                                            " was destroyed without being set")));
}

const PromiseState& PromiseState::checked(const std::shared_ptr<PromiseState>& state) {
  if (!state) throw std::logic_error("spool: this Promise has been moved from");
  TaskAccess::checked(state->handle);
  return *state;
}

bool PromiseState::claim() const noexcept {
  TaskBase& promised = task();
  if (promised.phase.has_ended()) return false;
  // A deadline sets the flag on time, but may be late in ending the task.
  if (cancellation_of(promised) == nullptr) return Driver::of(*promised.stepper()).claim();
  TaskDriver::of(promised)->withdraw();
  return false;
}

void PromiseState::end(const std::exception_ptr& error) const noexcept {
  const TaskHandle kept = handle;  // Whoever the ending wakes may destroy the promise.
  TaskBase& promised = *TaskAccess::task(kept);
  TaskState outcome = TaskState::succeeded;
  try {
    if (error) std::rethrow_exception(error);
  } catch (...) {
    outcome = store_current_exception(promised, extras_of(promised).error);
  }
  end_claimed(promised, outcome);
}

bool PromiseState::set_error(const std::exception_ptr& error) const {
  if (!error) throw std::invalid_argument("spool: Promise::set_error needs an exception");
  if (!claim()) return false;
  end(error);
  return true;
}

}  // namespace spool::detail
