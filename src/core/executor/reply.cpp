#include "core/executor/reply.hpp"

#include "core/dispatch/frame.hpp"
#include "core/executor/ending.hpp"
#include "core/executor/executor_core.hpp"
#include "core/executor/stall.hpp"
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
    const TraceSlice slice = trace_slice("reply", task);
    if (run) task.run_reply();
  } catch (...) {
    store_current_exception(task, extras_of(task).reply_error);
  }
  task.drop_reply();
  return run;
}

}  // namespace

bool finish_reply(TaskBase& task, bool run) noexcept {
  SPOOL_ASSERT(task.phase.has_ended() && !task.replied.load());
  ExecutorCore& core = *task.core;
  let_settle(task);
  {
    const Frame frame(Frame::Kind::reply, &task, &core);
    run = call_and_drop_reply(task, run);
  }
  // The result's destructor is part of the reply too, but the task may be gone by then.
  const Frame frame(Frame::Kind::reply, nullptr, &core);
  Membership* membership = nullptr;
  if (TaskExtras* options = options_of(task)) {
    {
      const Section section(core.lock);
      core.undelivered.remove(*options);
    }
    membership = std::exchange(options->membership, nullptr);
    if (membership != nullptr) membership->release_task();
  }
  const Frame leaving(Frame::Kind::leaving, membership);
  core.mark_finished(task);
  // A waiter makes the extras and then reads `replied`. One of us sees the other.
  if (!task.life.is_only(TaskLife::reply)) task.replied.store(true);
  if (TaskExtras* extras = extras_if_any(task)) {
    Wakeups wakeups;
    extras->replied.open(wakeups);
    task.release_sender();
  }
  task.release(TaskLife::reply);
  if (membership != nullptr) membership->leave();
  return run;
}

bool TaskBase::deliver(const Mailbox& mailbox, bool run) noexcept {
  ExecutorCore& executor = *core;
  const bool ran = finish_reply(*this, run);
  const Mail* following = mailbox.next_queued();
  if (following != nullptr && following->kind == Kind::reply &&
      static_cast<const TaskBase*>(following)->core == &executor) {
    executor.reply_done_with_more_pending();
  } else {
    Section section(executor.lock);
    executor.reply_done(section);
  }
  return ran;
}

bool TaskBase::belongs_to(const void* owner) const noexcept {
  if (owner == core) return true;
  const TaskExtras* options = options_of(*this);
  return options != nullptr && options->group_address == owner;
}

void TaskBase::release_sender() noexcept {
  if (!is(synchronized)) return;
  TaskExtras& options = *options_of(*this);
  if (Wakeups wakeups; !options.worker_released.is_open()) options.worker_released.open(wakeups);
  if (const auto owner = std::move(options.remote_owner)) owner->on_released();
}

bool await_reply(TaskBase& task, Blocker& blocker, bool runs_queued_replies) {
  const Ref<ExecutorCore> core = ExecutorCore::of(task);
  if (!core) return true;
  const ThreadState* target = core->reply_thread_of(task);
  if (target == &blocker.thread() &&
      (blocker.defers_replies() || !(runs_queued_replies || task.is(TaskBase::synchronized)))) {
    return false;
  }
  const Ref<Signal> replied = extras_of(task).replied.signal();
  if (task.replied.load()) return true;
  if (target == nullptr || target == &blocker.thread()) return blocker.take(replied);
  return await_reply_signal(*core, replied, blocker, name_of(task), *target, "a wait on");
}

}  // namespace spool::detail
