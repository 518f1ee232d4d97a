#include "core/task/task_extras.hpp"

#include "core/access.hpp"
#include "core/process/per_process.hpp"

namespace spool::detail {

TaskExtras::~TaskExtras() {
  if (CancelState* state = cancel_state.load(std::memory_order_relaxed)) state->release();
}

TaskBase::~TaskBase() { delete extras.load(std::memory_order_relaxed); }

void TaskBase::destroy() noexcept {
  if (fork_guard.inherited()) {
    keep_forever(this);
  } else {
    delete this;
  }
}

CancelToken TaskBase::token() {
  return Access::wrap<CancelToken>(Ref<CancelState>::share(&cancel_state_of(*this)));
}

TaskExtras& extras_of(TaskBase& task) {
  TaskExtras* seen = extras_if_any(task);
  if (seen != nullptr) return *seen;
  auto made = std::make_unique<TaskExtras>();
  race_point();
  return task.extras.compare_exchange_strong(seen, made.get()) ? *made.release() : *seen;
}

CancelState& cancel_state_of(TaskBase& task) {
  std::atomic<CancelState*>& slot = extras_of(task).cancel_state;
  CancelState* seen = slot.load();
  if (seen != nullptr) return *seen;
  auto made = Ref<CancelState>::make();
  race_point();
  return slot.compare_exchange_strong(seen, made.get()) ? *made.leak() : *seen;
}

const Cancellation* cancellation_of(const TaskBase& task) noexcept {
  const TaskExtras* extras = extras_if_any(task);
  const CancelState* state = extras != nullptr ? extras->cancel_state.load() : nullptr;
  return state != nullptr && state->cancelled() ? &state->cancellation() : nullptr;
}

std::string name_of(const TaskBase& task) {
  const TaskExtras* options = options_of(task);
  return options != nullptr ? options->name : std::string();
}

std::string describe_task(const std::string& name) {
  return name.empty() ? "an unnamed task" : "task '" + name + "'";
}

}  // namespace spool::detail
