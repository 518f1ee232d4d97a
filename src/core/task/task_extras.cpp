#include "core/task/task_extras.hpp"

#include <utility>
#include <vector>

#include "core/base/access.hpp"
#include "core/base/per_process.hpp"
#include "core/report/report.hpp"
#include "os/lifetime.hpp"

namespace spool::detail {
namespace {

void report_if_unobserved(const StoredError& error, const TaskExtras& extras, const char* part) {
  if (!error.is_unobserved()) return;
  const std::string origin = part + describe_task(extras.name) + ", which nobody read";
  extras.on_unobserved ? report_error(error.observe(), origin, *extras.on_unobserved)
                       : print_error(error.observe(), origin);
}

struct FailedTasks {
  Lock lock;
  List<FailedTask> all SPOOL_GUARDED_BY(lock);
};

// Static objects are gone by now, so no handler can be called.
void print_unread_failures() noexcept {
  std::vector<std::pair<std::exception_ptr, std::string>> unread;
  {
    auto& failed = per_process<FailedTasks>();
    const ScopedLock held(failed.lock);
    for (const FailedTask& task : failed.all) {
      for (const StoredError* error : {&task.extras->error, &task.extras->reply_error}) {
        if (!error->is_unobserved()) continue;
        const char* part = error == &task.extras->error ? "" : "the reply of ";
        unread.emplace_back(error->observe(), part + describe_task(task.extras->name));
      }
    }
  }
  for (const auto& [error, origin] : unread) {
    print_error(error, origin + ", which nobody had read at exit");
  }
}

}  // namespace

void record_failure(TaskExtras& task, StoredError& where, std::exception_ptr error) noexcept {
  os::on_exit(print_unread_failures);
  auto& failed = per_process<FailedTasks>();
  const ScopedLock held(failed.lock);
  where.set_failure(std::move(error));
  if (task.failed) return;
  task.failed = std::make_unique<FailedTask>();
  task.failed->extras = &task;
  failed.all.push_back(*task.failed);
}

TaskExtras::~TaskExtras() {
  if (CancelState* state = cancel_state.load(std::memory_order_relaxed)) state->release();
}

TaskBase::~TaskBase() { delete extras.load(std::memory_order_relaxed); }

void TaskBase::destroy() noexcept {
  if (fork_guard.inherited()) return keep_forever(this);
  if (const TaskExtras* stored = extras.load(std::memory_order_relaxed)) {
    if (stored->failed) {
      auto& failed = per_process<FailedTasks>();
      const ScopedLock held(failed.lock);
      failed.all.remove(*stored->failed);
    }
    report_if_unobserved(stored->error, *stored, "");
    report_if_unobserved(stored->reply_error, *stored, "the reply of ");
  }
  delete this;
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

// A task that threw Cancelled without being asked to has only that to go by.
Cancellation why_cancelled(const TaskBase& task) {
  SPOOL_ASSERT(task.phase.state() == TaskState::cancelled);
  if (const Cancellation* asked = cancellation_of(task)) return *asked;
  try {
    std::rethrow_exception(extras_if_any(task)->error.observe());
  } catch (const Cancelled& thrown) {
    return thrown.cancellation();
  }
}

std::string name_of(const TaskBase& task) {
  const TaskExtras* options = options_of(task);
  return options != nullptr ? options->name : std::string();
}

std::string describe_task(const std::string& name) {
  return name.empty() ? "an unnamed task" : "task '" + name + "'";
}

}  // namespace spool::detail
