#include <spool/detail/remote_task.hpp>

#include "core/executor/ending.hpp"
#include "core/executor/executor_core.hpp"
#include "core/executor/stall.hpp"
#include "core/task/task_extras.hpp"

namespace spool::detail {

void RemoteHandle::submit(Reservation& reservation, TaskBase& task,
                          std::shared_ptr<RemoteOwner> owner, const TaskOptions& options) {
  task.traits |= TaskBase::remote;
  reservation.fill(task, options, std::move(owner));
}

bool RemoteHandle::start() const {
  TaskBase& task = TaskAccess::checked(handle_);
  const Ref<ExecutorCore> core = ExecutorCore::of(task);
  if (!core) return false;
  Section section(core->lock);
  return core->start_elsewhere(task, section);
}

bool RemoteHandle::fail(std::exception_ptr error) const {
  if (!claim()) return false;
  TaskBase& task = *TaskAccess::task(handle_);
  store_failure(task, extras_of(task).error, std::move(error));
  conclude(TaskState::failed);
  return true;
}

Priority RemoteHandle::priority() const {
  const TaskBase& task = TaskAccess::checked(handle_);
  const Ref<ExecutorCore> core = ExecutorCore::of(task);
  return Priority{core ? core->lane_of(task) : task.lane};
}

Timer RemoteHandle::stall_timer(const Environment& where, std::string producer) const {
  const TaskBase& task = TaskAccess::checked(handle_);
  const Ref<ExecutorCore> core = ExecutorCore::of(task);
  if (!core) return {};
  Timer timer(where, [core, name = name_of(task), target = core->reply_thread_of(task)->id,
                      producer = std::move(producer)] {
    report_stalled_reply(*core, name, target, producer);
  });
  timer.arm(std::chrono::nanoseconds(core->options().stall_after.count()));
  return timer;
}

bool RemoteHandle::claim() const {
  TaskBase& task = TaskAccess::checked(handle_);
  const Ref<ExecutorCore> core = ExecutorCore::of(task);
  return core && core->claim(task);
}

void RemoteHandle::conclude(TaskState outcome) const {
  TaskBase& task = *TaskAccess::task(handle_);
  // A synchronized reply's thread does the releasing.
  const auto owner =
      task.is(TaskBase::synchronized) ? nullptr : std::move(extras_of(task).remote_owner);
  const auto core = Ref<ExecutorCore>::share(task.core);
  end_claimed(task, outcome);
  if (owner) owner->on_released();
}

}  // namespace spool::detail
