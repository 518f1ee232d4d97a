#include "core/group/task_member.hpp"

#include "core/dispatch/frame.hpp"
#include "core/executor/reply.hpp"
#include "core/executor/task_control.hpp"
#include "core/task/task_extras.hpp"

namespace spool::detail {

TaskMember::TaskMember(TaskBase& task) noexcept : handle_(TaskAccess::share<TaskHandle>(task)) {}

void TaskMember::release_task() noexcept {
  const ScopedLock lock(lock_);
  handle_ = {};
}

void TaskMember::leave() noexcept {
  leave_group();
  Wakeups wakeups;
  left_.open(wakeups);
  release();
}

TaskHandle TaskMember::handle() const noexcept {
  const ScopedLock lock(lock_);
  return handle_;
}

bool TaskMember::has_started() const noexcept {
  const ScopedLock lock(lock_);
  return !handle_ || TaskAccess::task(handle_)->phase.state() != TaskState::queued;
}

bool TaskMember::has_finished() const noexcept {
  const ScopedLock lock(lock_);
  return !handle_;
}

bool TaskMember::is_calling() const noexcept {
  const ScopedLock lock(lock_);
  const Membership* membership = this;
  return (handle_ ? Frame::count(TaskAccess::task(handle_)) : Frame::count(membership)) > 0;
}

void TaskMember::cancel(Canceller& canceller) noexcept {
  const TaskHandle kept = handle();
  if (!kept) return;
  // A finally that did not name the group is there to clean up after this very cancellation.
  const TaskBase& task = *TaskAccess::task(kept);
  if (options_of(task)->inherits_group && TaskDriver::of(task)->role == TaskDriver::Role::cleanup) {
    return;
  }
  request_cancel(kept, cancelled_now(CancelReason::group), canceller);
}

void TaskMember::await(Blocker& blocker) {
  if (is_calling()) return;
  if (const TaskHandle kept = handle()) {
    TaskBase& task = *TaskAccess::task(kept);
    if (cancellation_of(task) != nullptr) withdraw(task);  // Its canceller may be held up.
    try {
      await_outcome(task, {}, blocker);
    } catch (const DeadlockError&) {
      if (doomed_.load()) {
        kept.cancel(CancelReason::group);  // A finally was spared, but would outlive the close.
        await_free_sources(task, blocker);
      }
      if (options_of(task)->inherits_group) return;  // It follows the caller.
      // It waits for the caller, but nothing of it will run again once its owner has gone.
      const auto& owner = options_of(task)->reply_while;
      if (task.is(TaskBase::guarded) && owner && owner->expired()) return;
      throw;
    }
    if (task.is(TaskBase::has_reply) && !await_reply(task, blocker, true)) return;
  }
  if (!left_.is_open()) blocker.take(left_.signal());
}

}  // namespace spool::detail
