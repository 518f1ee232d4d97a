#include "core/group/task_member.hpp"

#include <mutex>

#include "core/dispatch/frame.hpp"
#include "core/task/reply.hpp"
#include "core/task/task_control.hpp"
#include "core/task/task_extras.hpp"

namespace spool::detail {

TaskMember::TaskMember(TaskBase& task) noexcept : handle_(TaskAccess::share<TaskHandle>(task)) {}

void TaskMember::let_go() noexcept {
  const std::scoped_lock lock(lock_);
  handle_ = {};  // Runs no user code, since the caller still has a share.
}

void TaskMember::leave() noexcept {
  leave_group();
  Wakeups wakeups;
  left_.open(wakeups);
}

TaskHandle TaskMember::handle() const noexcept {
  const std::scoped_lock lock(lock_);
  return handle_;
}

bool TaskMember::has_started() const noexcept {
  const std::scoped_lock lock(lock_);
  return !handle_ || TaskAccess::task(handle_)->state() != TaskState::queued;
}

bool TaskMember::has_finished() const noexcept {
  const std::scoped_lock lock(lock_);
  return !handle_;
}

bool TaskMember::is_calling() const noexcept {
  const std::scoped_lock lock(lock_);
  return handle_ ? Frame::count(TaskAccess::task(handle_)) > 0 : Frame::count(this) > 0;
}

void TaskMember::cancel(Canceller& canceller) noexcept {
  if (const TaskHandle task = handle()) {
    request_cancel(task, cancelled_now(CancelReason::group), canceller);
  }
}

void TaskMember::await(Blocker& blocker) {
  if (is_calling()) return;
  if (const TaskHandle kept = handle()) {
    TaskBase& task = *TaskAccess::task(kept);
    if (cancellation_of(task) != nullptr) withdraw(task);  // Its canceller may be held up.
    await_outcome(task, {}, blocker);
    if (task.is(TaskBase::has_reply) && !await_reply(task, blocker, true)) return;
  }
  if (!left_.is_open()) blocker.take(left_.signal());
}

}  // namespace spool::detail
