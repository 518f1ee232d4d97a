#include "core/task/reply.hpp"

#include "core/dispatch/frame.hpp"
#include "core/executor/executor_core.hpp"
#include "core/group/task_member.hpp"
#include "core/task/task_extras.hpp"

namespace spool::detail {
namespace {

bool call_and_drop_reply(TaskBase& task, bool run) noexcept {
  std::shared_ptr<const void> owner;
  if (const TaskExtras* options = options_of(task); options != nullptr && options->reply_while) {
    owner = options->reply_while->lock();
    run = run && owner.use_count() > 0;
  }
  try {
    if (run) task.run_reply();
  } catch (...) {
    extras_of(task).reply_error = std::current_exception();
  }
  task.drop_reply();
  return run;
}

}  // namespace

bool finish_reply(TaskBase& task, bool run) noexcept {
  ExecutorCore& core = *task.core;
  ExecutorCore::let_settle(task);
  {
    const Frame frame(Frame::Kind::reply, &task, &core);
    run = call_and_drop_reply(task, run);
  }
  // The result's destructor is part of the reply too, but the task may be gone by then.
  const Frame frame(Frame::Kind::reply, nullptr, &core);
  Ref<TaskMember> membership;
  if (TaskExtras* options = options_of(task)) {
    core.forget_undelivered(*options);
    membership = std::move(options->membership);
    if (membership) membership->let_go();
  }
  const Frame leaving(Frame::Kind::leaving, membership.get());
  // A waiter makes the extras and then reads `replied`. One of us sees the other.
  if (!task.life.is_only(TaskLife::reply)) task.replied.store(true);
  if (TaskExtras* extras = extras_if_any(task)) {
    Wakeups wakeups;
    extras->replied.open(wakeups);
    release_worker(task);
  }
  task.release(TaskLife::reply);
  if (membership) membership->leave();
  return run;
}

void release_worker(TaskBase& task) noexcept {
  if (!task.is(TaskBase::synchronized)) return;
  TaskExtras& extras = *options_of(task);
  if (Wakeups wakeups; !extras.worker_released.is_open()) extras.worker_released.open(wakeups);
  if (const auto owner = std::move(extras.remote_owner)) owner->on_released();
}

bool await_reply(TaskBase& task, Blocker& blocker, bool runs_queued_replies) {
  const Ref<ExecutorCore> core = ExecutorCore::of(task);
  if (!core) return true;
  const ThreadState* target = core->reply_thread_of(task);
  if (target == &blocker.thread() &&
      (blocker.muted() || !(runs_queued_replies || task.is(TaskBase::synchronized)))) {
    return false;
  }
  const Ref<Signal> replied = extras_of(task).replied.signal();
  if (task.replied.load()) return true;
  if (target == nullptr) return blocker.take(replied);
  core->await_reply_signal(replied, blocker, name_of(task), *target, "a wait on");
  return true;
}

}  // namespace spool::detail
