#include "core/executor/ending.hpp"

#include "core/cancel/canceller.hpp"
#include "core/dispatch/frame.hpp"
#include "core/executor/executor_core.hpp"
#include "core/executor/reply.hpp"
#include "core/executor/task_control.hpp"
#include "core/task/wait_graph.hpp"

namespace spool::detail {

void Ending::prepare(TaskState outcome) noexcept {
  outcome_ = outcome;
  task_.drop_body();
  if (TaskDriver* driver = TaskDriver::of(task_); driver != nullptr && driver->has_upstream) {
    driver->leave_chain_behind();
  }
  if (TaskExtras* options = options_of(task_)) {
    if (CancelState* state = options->cancel_state) state->detach();
    options->outer_token = {};
    if (!task_.is(TaskBase::has_reply)) membership_ = std::exchange(options->membership, nullptr);
    if (membership_ != nullptr) membership_->release_task();
  }
}

void Ending::publish(Section& section, By by) noexcept {
  core_.counts.add_outcome(outcome_);
  task_.phase.end(outcome_);
  // The reply is queued before the task settles, so that a pump after a wait finds it.
  if (task_.is(TaskBase::has_reply)) {
    send_reply(section, by == By::replying_worker);
  } else {
    core_.mark_finished(task_);
  }
  race_point();
  TaskLife::Settled settled =
      task_.life.settle([&] { watchers_ = extras_of(task_).settled.signal(); });
  // Watchers, and the dropping of a reply, come before any continuation.
  if (settled.has_dependents && outcome_ == TaskState::succeeded && !watchers_ && !undeliverable_) {
    settled.has_dependents = !WaitGraph::try_queue_next_link(task_, section, by != By::free_worker);
  }

  // The executor is not idle while a result is being destroyed, nor before the task's continuations
  // and the callback of a Wait that is armed on it are queued.
  const bool still_counts = settled.orphaned || settled.has_wait || settled.has_dependents;
  if (still_counts) {
    ++core_.counts.ending;
  } else {
    core_.notify_progress(section);
  }
  if (!(still_counts || undeliverable_ || watchers_ || to_alert_ || membership_ != nullptr))
      [[likely]] {
    return;
  }
  section.outside([&] { finish_unlocked(settled, by); });
  if (still_counts) --core_.counts.ending;
  if (undeliverable_) {
    core_.reply_done(section);
  } else if (still_counts) {
    core_.notify_progress(section);
  }
}

void Ending::send_reply(Section& section, bool caller_runs_reply) noexcept {
  ++core_.counts.replies_sent;
  task_.kind = task_.is(TaskBase::synchronized) ? Job::Kind::synchronized_reply : Job::Kind::reply;
  if (TaskExtras* options = options_of(task_)) core_.undelivered.push_back(*options);
  if (ThreadState* target = core_.reply_thread_of(task_); target == nullptr) {
    ++core_.counts.worker_replies;
    if (!caller_runs_reply) core_.enqueue(task_, section);
  } else if (!target->mailbox.push(task_, section)) {
    undeliverable_ = true;
  } else if (target->alerts.wanted()) {
    to_alert_ = Ref<ThreadState>::share(target);
  }
}

void Ending::finish_unlocked(TaskLife::Settled settled, By by) noexcept {
  if (Wakeups wakeups; watchers_) watchers_->post(wakeups);
  if (to_alert_) std::exchange(to_alert_, {})->alerts.alert();
  if (undeliverable_) finish_reply(task_, false);
  const Frame frame(Frame::Kind::task, nullptr, &core_);
  const Frame leaving(Frame::Kind::leaving, membership_);
  if (settled.orphaned) task_.destroy();
  if (settled.has_dependents) {
    WaitGraph::notify_dependents(task_, by == By::free_worker ? &core_ : nullptr);
    task_.release(TaskLife::dependents);
  }
  if (membership_ != nullptr) membership_->leave();
}

void end_claimed(TaskBase& task, TaskState outcome) noexcept {
  ExecutorCore& core = *task.core;
  Ending ending(task);
  {
    const Frame frame(Frame::Kind::task, &task, &core);
    ending.prepare(outcome);
  }
  Section section(core.lock);
  --core.counts.ending;
  ending.publish(section);
}

void end_cancelled(TaskBase& task) noexcept {
  // Only a shutdown ends a task whose flag is not set. One that never ran has no callbacks.
  if (!cancelled_before_start(task)) {
    Canceller().add(cancel_state_of(task), cancelled_now(CancelReason::shutdown));
  }
  if (task.is(TaskBase::remote)) {
    if (const auto owner = std::move(options_of(task)->remote_owner)) owner->on_cancelled();
  }
  if (TaskDriver* driver = TaskDriver::of(task)) driver->on_withdrawn();
  end_claimed(task, TaskState::cancelled);
}

void let_settle(const TaskBase& task) noexcept {
  if (task.life.settled()) [[likely]] {
    return;
  }
  if (const Ref<ExecutorCore> core = ExecutorCore::of(task)) const Section pass_through(core->lock);
}

TaskState store_current_exception(TaskBase& task, StoredError& where) noexcept {
  try {
    throw;
  } catch (const Cancelled&) {
    where.set_cancellation(std::current_exception());
    return TaskState::cancelled;
  } catch (...) {
    store_failure(task, where, std::current_exception());
    return TaskState::failed;
  }
}

void store_failure(TaskBase& task, StoredError& where, std::exception_ptr error) noexcept {
  record_failure(extras_of(task), where, std::move(error));
  extras_of(task).on_unobserved = task.core->on_unobserved();
}

}  // namespace spool::detail
