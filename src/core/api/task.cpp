#include <stdexcept>

#include <spool/task.hpp>

#include "core/dispatch/frame.hpp"
#include "core/executor/executor_core.hpp"
#include "core/executor/reply.hpp"
#include "core/executor/task_control.hpp"
#include "core/task/task_extras.hpp"
#include "core/trace/trace.hpp"

namespace spool::detail {
namespace {

[[noreturn]] void refuse_taken_result() {
  throw std::logic_error("spool: this task's result has been moved out by take()");
}

bool has_earlier_link(const TaskBase& ended) noexcept {
  TaskDriver* const driver = TaskDriver::of(ended);
  return driver != nullptr && driver->earlier_link(false) != nullptr;
}

bool reply_needs_result(const TaskBase& task) noexcept {
  return task.is(TaskBase::has_reply) && !task.replied.load() && Frame::count(&task) == 0;
}

std::optional<Cancellation> cancellation_in(const TaskBase& task, TaskState state) {
  if (state == TaskState::cancelled) return why_cancelled(task);
  const Cancellation* asked = cancellation_of(task);
  return asked != nullptr ? std::optional(*asked) : std::nullopt;
}

}  // namespace

std::optional<Cancellation> TaskAccess::cancellation(const TaskHandle& handle) {
  const TaskBase& task = checked(handle);
  return cancellation_in(task, task.phase.state());
}

TaskBase& TaskAccess::checked(const TaskHandle& handle) {
  if (handle.task_ == nullptr) throw std::logic_error("spool: this Task is empty");
  handle.task_->fork_guard.check();
  return *handle.task_;
}

bool TaskHandle::wait(Timeout timeout) const {
  TaskBase& task = TaskAccess::checked(*this);
  if (task.life.settled() && !has_earlier_link(task)) return true;
  const TaskHandle kept = *this;  // A reply that runs meanwhile may drop this handle.
  const Deadline deadline(timeout);
  const GroupLoss loss;
  bool ended = false;
  {
    Blocker blocker({.name = "Task::wait()", .expects_loss = true});
    ended = await_last_link(task, deadline, blocker);
  }
  if (ended && has_earlier_link(task)) {
    Blocker blocker({.name = "a wait for the earlier links of a cancelled chain", .closes = true});
    ended = await_earlier_links(task, deadline, blocker, true);
  }
  if (loss.has_happened())
    throw Cancelled(cancelled_now(CancelReason::group, "it was closed during the wait"));
  return ended;
}

bool TaskHandle::cancel(CancelReason reason, std::string_view message) const {
  TaskBase& task = TaskAccess::checked(*this);
  if (task.phase.has_ended()) return false;
  const TaskHandle kept = *this;
  Canceller canceller;
  const bool won = request_cancel(kept, cancelled_now(reason, message), canceller);
  canceller.run();
  if (!won) withdraw(task);  // A deadline may have won, and its thread may be busy.
  // A remote task's result may have been claimed just before the flag was set.
  return won && (!task.is(TaskBase::remote) || task.phase.state() == TaskState::cancelled);
}

bool TaskHandle::set_priority(Priority priority) const {
  TaskBase& task = TaskAccess::checked(*this);
  const Lane lane = lane_for(priority);
  const Ref<ExecutorCore> core = ExecutorCore::of(task);
  return core && core->move_to_lane(task, lane);
}

TaskState TaskHandle::state() const { return TaskAccess::checked(*this).phase.state(); }

TaskSnapshot TaskHandle::snapshot() const {
  const TaskBase& task = TaskAccess::checked(*this);
  const bool replied = task.replied.load();  // First, so that a reply's error implies an ending.
  TaskSnapshot snapshot{.state = task.phase.state()};
  const TaskExtras* extras = extras_if_any(task);
  if (extras == nullptr) return snapshot;
  snapshot.cancellation = cancellation_in(task, snapshot.state);
  if (snapshot.state == TaskState::failed) snapshot.error = extras->error.observe();
  if (replied) snapshot.reply_error = extras->reply_error.observe();
  return snapshot;
}

void TaskHandle::await_result_slowly() const {
  // A reply that runs meanwhile may put another task in this handle.
  do {
    wait();
  } while (!TaskAccess::checked(*this).life.settled());
  const TaskBase& task = *task_;
  if (task.phase.state() == TaskState::succeeded) {
    if (task.taken.load()) refuse_taken_result();
    return;
  }
  if (const std::exception_ptr& error = extras_if_any(task)->error.observe())
    std::rethrow_exception(error);
  throw Cancelled(why_cancelled(task));
}

bool TaskHandle::claim_unshared_result() const {
  // In this order: a reply that has finished has made all the handles that it ever will.
  if (reply_needs_result(*task_) || !task_->life.has_one_handle()) return false;
  if (task_->taken.exchange(true)) refuse_taken_result();
  return true;
}

void TaskHandle::claim_result() const {
  while (reply_needs_result(*task_)) {
    const TaskHandle kept = *this;
    if (Blocker blocker({.name = "Task::take()"}); !await_reply(*task_, blocker, false)) {
      throw_deadlock("spool: take() would empty the result of " + describe_task(name_of(*task_)) +
                     " before its reply has run on " + describe_thread(blocker.thread().id) +
                     ", and the result cannot be copied; pump first, or take it in the reply");
    }
    if (*this == kept) break;
    await_result();
  }
  if (task_->taken.exchange(true)) refuse_taken_result();
}

}  // namespace spool::detail
