// How a task ends, whoever ends it.

#include "core/executor/ending.hpp"

#include "core/cancel/canceller.hpp"
#include "core/dispatch/frame.hpp"
#include "core/executor/executor_core.hpp"
#include "core/task/reply.hpp"

namespace spool::detail {

void Ending::prepare(TaskState its_outcome) noexcept {
  outcome = its_outcome;
  task.drop_body();
  if (TaskExtras* options = options_of(task)) {
    if (CancelState* state = options->cancel_state) state->detach();
    options->outer_token = {};
    if (!task.is(TaskBase::has_reply)) membership = std::move(options->membership);
    if (membership) membership->let_go();
  }
}

bool ExecutorCore::claim(TaskBase& task) noexcept {
  Section section(lock_);
  return claim(task, section);
}

bool ExecutorCore::claim(TaskBase& task, Section& section) noexcept {
  const bool remote = task.is(TaskBase::remote);
  if (task.phase == TaskBase::Phase::waiting) {
    --waiting_;
    notify_room(section);
  } else if (task.phase == TaskBase::Phase::started && remote) {
    --running_;
  } else {
    return false;
  }
  remote ? remote_tasks_.remove(task) : queue_.remove(task);
  task.phase = TaskBase::Phase::ending;
  ++ending_;
  return true;
}

void ExecutorCore::withdraw(TaskBase& task) noexcept {
  if (claim(task)) end_cancelled(task);
}

void ExecutorCore::end_cancelled(TaskBase& task) noexcept {
  // Only a shutdown ends a task whose flag is not set. One that never ran has no callbacks.
  if (cancellation_of(task) == nullptr) {
    Canceller().add(cancel_state_of(task), cancelled_now(CancelReason::shutdown));
  }
  if (task.is(TaskBase::remote)) {
    if (const auto owner = std::move(options_of(task)->remote_owner)) owner->on_cancelled();
  }
  end_claimed(task, TaskState::cancelled);
}

void ExecutorCore::end_claimed(TaskBase& task, TaskState outcome) noexcept {
  Ending ending(task);
  {
    const Frame frame(Frame::Kind::task, &task, this);
    ending.prepare(outcome);
  }
  Section section(lock_);
  --ending_;
  publish(ending, section);
  tidy_up(ending, section);
}

void ExecutorCore::count_outcome(TaskState outcome) noexcept {
  ++(outcome == TaskState::succeeded ? succeeded_
     : outcome == TaskState::failed  ? failed_
                                     : cancelled_);
}

// The reply is queued before the task settles, so that a pump after a wait finds it.
void ExecutorCore::publish(Ending& ending, Section& section) noexcept {
  TaskBase& task = ending.task;
  count_outcome(ending.outcome);
  task.phase = TaskBase::Phase::ending;
  task.show(ending.outcome);
  if (task.is(TaskBase::has_reply)) {
    ++replies_sent_;
    task.kind = Job::Kind::reply;
    if (TaskExtras* options = options_of(task)) undelivered_.push_back(*options);
    if (ThreadState* target = reply_thread_of(task); target == nullptr) {
      if (!ending.caller_runs_worker_reply) enqueue(task, section);
    } else if (!target->mailbox.push(task, section)) {
      ending.undeliverable = true;
    } else if (target->alerts.wanted()) {
      ending.to_alert = Ref<ThreadState>::share(target);
    }
  }
  race_point();
  ending.orphaned = task.life.settle([&] { ending.watchers = extras_of(task).settled.signal(); });
}

void ExecutorCore::tidy_up(Ending& ending, Section& section) noexcept {
  if (ending.orphaned) {
    ++ending_;
  } else {
    notify_progress(section);
  }
  if (!(ending.orphaned || ending.undeliverable || ending.watchers || ending.to_alert ||
        ending.membership)) [[likely]] {
    return;
  }
  section.outside([&] {
    if (Wakeups wakeups; ending.watchers) ending.watchers->post(wakeups);
    if (ending.to_alert) std::exchange(ending.to_alert, {})->alerts.alert();
    if (ending.undeliverable) {
      finish_reply(ending.task, false);
      reply_done();
    }
    const Frame frame(Frame::Kind::task, nullptr, this);
    const Frame leaving(Frame::Kind::leaving, ending.membership.get());
    if (ending.orphaned) ending.task.destroy();
    if (ending.membership) std::exchange(ending.membership, {})->leave();
  });
  if (ending.orphaned) {
    --ending_;
    notify_progress(section);
  }
}

void ExecutorCore::let_settle(const TaskBase& task) noexcept {
  if (task.life.settled()) [[likely]] {
    return;
  }
  if (const Ref<ExecutorCore> core = of(task)) const Section pass_through(core->lock_);
}

ThreadState* ExecutorCore::reply_thread_of(const TaskBase& task) const noexcept {
  const TaskExtras* options = options_of(task);
  return options != nullptr ? options->reply_thread.get() : home_.get();
}

void ExecutorCore::forget_undelivered(TaskExtras& extras) noexcept {
  const Section section(lock_);
  undelivered_.remove(extras);
}

void ExecutorCore::reply_done() noexcept {
  Section section(lock_);
  replies_done_.fetch_add(1);
  notify_progress(section);
}

}  // namespace spool::detail
