#include "core/executor/worker.hpp"

#include <exception>
#include <stdexcept>
#include <string>

#include "core/executor/ending.hpp"
#include "core/executor/executor_core.hpp"
#include "core/executor/reply.hpp"
#include "core/executor/stall.hpp"
#include "core/executor/task_control.hpp"
#include "core/report/report.hpp"

namespace spool::detail {
namespace {

/// All that a worker needs to wait for a synchronized reply, since the task may be gone by then.
struct HeldFor {
  explicit HeldFor(TaskExtras& options)
      : released(options.worker_released.signal()),
        target(options.reply_thread),
        name(options.name) {}

  Ref<Signal> released;
  Ref<ThreadState> target;
  std::string name;
};

}  // namespace

Worker::Call& Worker::Call::current(std::string_view function) {
  const Worker* worker = Worker::current();
  if (worker == nullptr || worker->call_ == nullptr ||
      worker->call_->frame_ != Frame::innermost()) {
    throw std::logic_error("spool: this_callback::" + std::string(function) +
                           " is only for a task's body, or the callback of a Wait, Timer or Work");
  }
  return *worker->call_;
}

void Worker::Call::run_actions() noexcept {
  // NOLINTNEXTLINE(modernize-loop-convert): an action may add another
  for (std::size_t index = 0; index < actions_.size(); ++index) {
    try {
      Callback<> action = std::move(actions_[index]);
      action();
    } catch (...) {
      report_error(std::current_exception(), "an action of this_callback::on_return",
                   worker_.core.options().on_error);
    }
  }
}

Worker* Worker::current() noexcept {
  const ThreadState* thread = ThreadState::current_if_any();
  return thread != nullptr ? of(*thread) : nullptr;
}

// One job ends and the next is taken under one hold of the lock.
void Worker::run() noexcept {
  ExecutorCore& executor = core;  // Not a member, since a spare is deleted when it retires.
  ThreadState& own = ThreadState::current();
  Section section(executor.lock);
  WorkerSet& workers = executor.workers;
  own.observer = this;
  state = &own;
  workers.arrive(*this);
  for (std::uint64_t streak = 0;;) {
    if (own.mailbox.has_mail()) run_own_mail(section);
    if (!executor.queue.empty() && workers.has_free_slot()) {
      run_next(section);
      ++streak;
    } else if (own.mailbox.has_mail() || workers.back_off(std::exchange(streak, 0), section)) {
      continue;
    } else if (executor.finished() || !workers.wait_for_work(*this, section)) {
      break;
    }
  }
  own.observer = nullptr;
  workers.leave();
  executor.idle_waiters.notify(section);
}

// With a capacity, the end of a job may admit a blocked submitter.
bool Worker::would_take_step_again() const noexcept {
  return core.queue.empty() && running == 1 && strands == nullptr &&
         Frame::innermost() == nullptr && !core.workers.exceeds_slots() &&
         !core.options().queue_capacity && !state->mailbox.has_mail();
}

void Worker::count_running(int change) noexcept {
  core.counts.running += change;
  running += change;
  SPOOL_ASSERT(running >= 0);
}

void Worker::run_next(Section& section) noexcept {
  Callback<> function;
  Job* job = core.queue.pop(function);
  core.begin_job(section);
  if (job == nullptr) {
    run_post(function, section);
  } else if (job->kind == Job::Kind::task) {
    run_task(static_cast<TaskBase&>(*job), section);
  } else if (job->kind == Job::Kind::reply) {
    run_reply(static_cast<TaskBase&>(*job), section);
  } else {
    SPOOL_ASSERT(job->kind == Job::Kind::runnable);
    static_cast<Runnable&>(*job).run(*this, section);
  }
  core.end_job(section);
}

void Worker::run_post(Callback<>& function, Section& section) noexcept {
  --core.counts.waiting;
  core.offer_room(section);
  count_running(+1);
  TaskState outcome = TaskState::succeeded;
  section.outside([&] {
    try {
      const TraceSlice slice("post");
      const Call call(*this);
      function();
    } catch (const Cancelled&) {
      outcome = TaskState::cancelled;
    } catch (...) {
      outcome = TaskState::failed;
      report_error(std::current_exception(), "a posted task", core.options().on_error);
    }
    function.reset();
  });
  core.counts.add_outcome(outcome);
  count_running(-1);
  core.notify_progress(section);
}

TaskState Worker::call_body(TaskBase& task) noexcept {
  if (cancelled_before_start(task)) return TaskState::cancelled;
  try {
    const TraceSlice slice = trace_slice("task", task);
    const Call call(*this);
    task.run_body();
    return TaskState::succeeded;
  } catch (...) {
    return store_current_exception(task, extras_of(task).error);
  }
}

void Worker::run_task(TaskBase& task, Section& section) noexcept {
  const TaskPhase::Start start = task.phase.start();
  SPOOL_ASSERT(start == TaskPhase::Start::was_waiting);  // A claim takes a task out of the queue.
  --core.counts.waiting;
  core.offer_room(section);
  count_running(+1);
  tasks.push_back(&task);

  Ending ending(task);
  // Inside another task's wait, only the awaited task may run, so its reply is queued.
  const bool runs_reply = task.is(TaskBase::has_reply) && core.reply_thread_of(task) == nullptr &&
                          running == 1 && Frame::innermost() == nullptr;
  std::optional<HeldFor> held;
  section.outside([&] {
    const Frame frame(Frame::Kind::task, &task, &core);
    ending.prepare(call_body(task));
    if (task.is(TaskBase::synchronized)) held.emplace(*options_of(task));
  });

  tasks.pop_back();
  if (!held) count_running(-1);
  ending.publish(section, runs_reply          ? Ending::By::replying_worker
                          : is_between_jobs() ? Ending::By::free_worker
                                              : Ending::By::other);
  if (runs_reply) run_reply(task, section);
  if (!held) return;
  section.outside([&] {
    Blocker blocker({.name = "a wait for its reply"});
    blocker.bring_no_spare();
    await_reply_signal(core, held->released, blocker, held->name, *held->target, "worker");
    held.reset();
  });
  count_running(-1);
  core.notify_progress(section);
}

void Worker::run_reply(TaskBase& task, Section& section) noexcept {
  section.outside([&] { finish_reply(task, true); });
  --core.counts.worker_replies;
  core.reply_done(section);
}

void Worker::run_own_mail(Section& section) noexcept {
  core.begin_job(section);
  section.outside([own = state] {
    Selection all{.all = true};
    own->run_replies(all);
  });
  core.end_job(section);
}

bool Worker::run_if_waiting(TaskBase& task) noexcept {
  if (TaskDriver* driver = TaskDriver::of(task)) return driver->help(*this);
  if (task.core != &core || task.is(TaskBase::remote)) return false;
  Section section(core.lock);
  if (!task.phase.is_unstarted() || running >= deepest) return false;
  core.queue.remove(task);
  run_task(task, section);
  return true;
}

void Worker::block() noexcept {
  if (blocking_depth_++ > 0) return;
  try {
    Section section(core.lock);
    is_blocked = true;
    const bool needs_spare = core.workers.block();
    if (!core.queue.empty()) core.workers.wake_one(section);
    const std::exception_ptr error = needs_spare ? core.workers.add(core, section) : nullptr;
    core.offer_room(section);
    core.offer_slot(section);
    core.note_rest(section);
    if (core.workers.all_blocked()) core.starvation.start(section);
    if (error) std::rethrow_exception(error);
  } catch (...) {
    report_error(std::current_exception(), "starting a spare worker", core.options().on_error);
  }
}

void Worker::unblock() noexcept {
  SPOOL_ASSERT(blocking_depth_ > 0);
  if (--blocking_depth_ > 0) return;
  Section section(core.lock);
  is_blocked = false;
  core.workers.unblock(section);
  core.offer_slot(section);
}

}  // namespace spool::detail
