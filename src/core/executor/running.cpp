// What a worker does.

#include <exception>

#include "core/callback/callback_object.hpp"
#include "core/cancel/canceller.hpp"
#include "core/dispatch/frame.hpp"
#include "core/executor/ending.hpp"
#include "core/executor/executor_core.hpp"
#include "core/process/report.hpp"
#include "core/task/reply.hpp"

namespace spool::detail {
namespace {

/// A canceller sets flags before it withdraws tasks, and a worker can get there in between.
bool cancelled_before_start(TaskBase& task) noexcept {
  if (extras_if_any(task) == nullptr) [[likely]] {
    return false;
  }
  const TaskExtras* options = options_of(task);
  if (options != nullptr && options->outer_token.cancelled()) {
    Canceller().add(cancel_state_of(task), *options->outer_token.cancellation());
  }
  return cancellation_of(task) != nullptr;
}

TaskState call_body(TaskBase& task) noexcept {
  if (cancelled_before_start(task)) return TaskState::cancelled;
  try {
    task.run_body();
    return TaskState::succeeded;
  } catch (const Cancelled&) {
    extras_of(task).error = std::current_exception();
    return TaskState::cancelled;
  } catch (...) {
    extras_of(task).error = std::current_exception();
    return TaskState::failed;
  }
}

/// All that a worker needs to wait for a synchronized reply, since the task may be gone by then.
struct Hold {
  explicit Hold(TaskExtras& options)
      : released(options.worker_released.signal()),
        target(options.reply_thread),
        name(options.name) {}

  Ref<Signal> released;
  Ref<ThreadState> target;
  std::string name;
};

}  // namespace

void ExecutorCore::hire(Section& /*section*/) {
  crew_.hire(*this, options_.name,
             [core = Ref<ExecutorCore>::share(this)](Worker& worker) { core->work(worker); });
  ++at_work_;
}

// One job ends and the next is taken under one hold of the lock.
void ExecutorCore::work(Worker& worker) noexcept {
  ThreadState& thread = ThreadState::current();
  Section section(lock_);
  thread.worker = &worker;
  worker.state = &thread;
  crew_.arrive(worker);
  for (std::uint64_t streak = 0;;) {
    if (thread.mailbox.has_mail()) run_own_replies(worker, section);
    if (!queue_.empty() && crew_.has_free_slot()) {
      run_next(worker, section);
      ++streak;
    } else if (thread.mailbox.has_mail() || crew_.linger(std::exchange(streak, 0), section)) {
      continue;
    } else if ((closed() && idle()) || !crew_.rest(worker, section)) {
      break;
    }
  }
  thread.worker = nullptr;
  --at_work_;
  idle_audience_.notify(section);
}

void ExecutorCore::run_next(Worker& worker, Section& section) noexcept {
  Callback<> function;
  Job* job = queue_.pop(function);
  crew_.begin_job();
  if (!queue_.empty()) crew_.summon(section);
  if (job == nullptr) {
    run_post(worker, function, section);
  } else if (job->kind == Job::Kind::task) {
    run_task(worker, static_cast<TaskBase&>(*job), section);
  } else if (job->kind == Job::Kind::reply) {
    run_worker_reply(static_cast<TaskBase&>(*job), section);
  } else {
    static_cast<CallbackObject&>(*job).run(worker, section);
  }
  crew_.end_job();
  notify_room(section);
}

void ExecutorCore::run_post(Worker& worker, Callback<>& function, Section& section) noexcept {
  --waiting_;
  notify_room(section);
  count_running(worker, +1);
  TaskState outcome = TaskState::succeeded;
  section.outside([&] {
    try {
      function();
    } catch (const Cancelled&) {
      outcome = TaskState::cancelled;
    } catch (...) {
      outcome = TaskState::failed;
      report_error(std::current_exception(), "a posted task", options_.on_error);
    }
    function.reset();
  });
  count_outcome(outcome);
  count_running(worker, -1);
  notify_progress(section);
}

void ExecutorCore::run_task(Worker& worker, TaskBase& task, Section& section) noexcept {
  --waiting_;
  notify_room(section);
  count_running(worker, +1);
  task.phase = TaskBase::Phase::started;
  task.show(TaskState::running);
  worker.tasks.push_back(&task);

  Ending ending(task);
  std::optional<Hold> hold;
  section.outside([&] {
    // Inside another task's wait, only that task may run.
    ending.caller_runs_worker_reply = task.is(TaskBase::has_reply) &&
                                      reply_thread_of(task) == nullptr && worker.running == 1 &&
                                      Frame::innermost() == nullptr;
    const Frame frame(Frame::Kind::task, &task, this);
    ending.prepare(call_body(task));
    if (task.is(TaskBase::synchronized)) hold.emplace(*options_of(task));
  });

  worker.tasks.pop_back();
  if (!hold) count_running(worker, -1);
  publish(ending, section);
  tidy_up(ending, section);
  if (ending.caller_runs_worker_reply) run_worker_reply(task, section);
  if (!hold) return;
  section.outside([&] {
    Blocker blocker;
    blocker.bring_no_spare();
    await_reply_signal(hold->released, blocker, hold->name, *hold->target, "worker");
    hold.reset();
  });
  count_running(worker, -1);
  notify_progress(section);
}

void ExecutorCore::run_worker_reply(TaskBase& task, Section& section) noexcept {
  section.outside([&] { finish_reply(task, true); });
  replies_done_.fetch_add(1);
  notify_progress(section);
}

void ExecutorCore::run_own_replies(Worker& worker, Section& section) noexcept {
  crew_.begin_job();
  if (!queue_.empty()) crew_.summon(section);
  section.outside([&] {
    Selection all{.all = true};
    worker.state->run_replies(all);
  });
  crew_.end_job();
  notify_room(section);
}

void ExecutorCore::run_if_waiting(Worker& worker, TaskBase& task) noexcept {
  constexpr int deepest = 64;  // Beyond it, a spare thread brings a fresh stack.
  if (task.core != this || task.is(TaskBase::remote)) return;
  Section section(lock_);
  if (task.phase != TaskBase::Phase::waiting || worker.running >= deepest) return;
  queue_.remove(task);
  run_task(worker, task, section);
}

void ExecutorCore::block(Worker& worker) noexcept {
  if (worker.blocking_depth++ > 0) return;
  try {
    Section section(lock_);
    const bool needs_spare = crew_.block();
    notify_room(section);
    if (!queue_.empty()) crew_.summon(section);
    if (needs_spare) hire(section);
  } catch (...) {
    report_error(std::current_exception(), "starting a spare worker", options_.on_error);
  }
}

void ExecutorCore::unblock(Worker& worker) noexcept {
  if (--worker.blocking_depth > 0) return;
  Section section(lock_);
  crew_.unblock(section);
}

}  // namespace spool::detail

namespace spool {

BlockingScope::BlockingScope() noexcept {
  const detail::ThreadState* thread = detail::ThreadState::current_if_any();
  worker_ = thread != nullptr ? thread->worker : nullptr;
  if (worker_ != nullptr) worker_->core.block(*worker_);
}

BlockingScope::~BlockingScope() {
  if (worker_ != nullptr && !fork_guard_.inherited()) worker_->core.unblock(*worker_);
}

}  // namespace spool
