#pragma once

#include "core/dispatch/frame.hpp"
#include "core/group/group_state.hpp"
#include "core/task/reply.hpp"
#include "core/task/task_control.hpp"
#include "core/task/task_extras.hpp"

namespace spool::detail {

/// Keeps a task in its group from its submission until its reply is done.
class TaskMember final : public GroupMember {
 public:
  explicit TaskMember(TaskBase& task) noexcept
      : task_(task), handle_(TaskAccess::share<TaskHandle>(task)) {}

 private:
  bool is_task() const noexcept override { return true; }
  bool has_started() const noexcept override { return task_.state() != TaskState::queued; }
  bool has_finished() const noexcept override {
    return task_.is(TaskBase::has_reply) ? task_.replied.load() : has_ended(task_);
  }
  bool is_calling() const noexcept override { return Frame::count(&task_) > 0; }

  void cancel(Canceller& canceller) noexcept override {
    request_cancel(handle_, cancelled_now(CancelReason::group), canceller);
  }
  void close(Pending /*pending*/) noexcept override {}

  void await(Blocker& blocker) override {
    if (is_calling()) return;
    if (cancellation_of(task_) != nullptr) withdraw(task_);  // Its canceller may be held up.
    await_outcome(task_, {}, blocker);
    if (task_.is(TaskBase::has_reply)) await_reply(task_, blocker, true);
  }

  TaskBase& task_;
  const TaskHandle handle_;
};

}  // namespace spool::detail
