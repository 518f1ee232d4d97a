#include <span>

#include <spool/detail/admission.hpp>

#include "core/base/access.hpp"
#include "core/executor/executor_core.hpp"
#include "core/group/task_member.hpp"

namespace spool::detail {
namespace {

void check_options(const TaskOptions& options) {
  if (options.dispatch < Dispatch::queued || options.dispatch > Dispatch::worker) {
    throw std::invalid_argument("spool: a dispatch must be queued, synchronize or worker");
  }
  if (options.reply_on) Access::state(*options.reply_on)->check();
  if (options.group) Access::state(options.group)->check();
}

void refuse_idle_options(const TaskBase& task, const TaskOptions& options) {
  const auto refuse = [](const char* what) {
    throw std::invalid_argument(std::string("spool: TaskOptions::") + what);
  };
  if (task.is(TaskBase::has_reply)) {
    if (options.reply_on && options.dispatch == Dispatch::worker) {
      refuse("reply_on names a thread and Dispatch::worker says any worker; give one of the two");
    }
  } else if (options.reply_on) {
    refuse("reply_on needs a reply; to run on that thread, use then(dispatcher, f) or resume_on");
  } else if (options.dispatch != Dispatch::queued) {
    refuse("dispatch needs a reply, and this task has none");
  } else if (options.reply_while && !task.is(TaskBase::guarded)) {
    refuse("reply_while guards a reply, a continuation or a coroutine, and this task has none");
  }
}

/// Does all that can throw, while no other thread knows of the task.
TaskExtras& store_options(TaskBase& task, const TaskOptions& options) {
  refuse_idle_options(task, options);
  TaskExtras& extras = extras_of(task);
  if (options.group) extras.late_generation = Access::state(options.group)->late_generation();
  if (task.is(TaskBase::has_reply) && options.dispatch != Dispatch::worker) {
    extras.reply_thread = options.reply_on
                              ? Access::state(*options.reply_on)
                              : Ref<ThreadState>::share(task.core->reply_thread_of(task));
    if (options.dispatch == Dispatch::synchronize) task.traits |= TaskBase::synchronized;
  }
  task.traits |= TaskBase::has_options;
  extras.name = options.name;
  extras.reply_while = options.reply_while;
  if (options.token != CancelToken() || !options.timeout.is_never()) {
    extras.outer_token = options.token;
    extras.cancel_state = CancelState::linked({&options.token, 1}, options.timeout).leak();
  }
  if (options.group) {
    extras.group = Access::state(options.group);
    extras.group_address = extras.group.get();
    extras.membership = new TaskMember(task);
  }
  return extras;
}

}  // namespace

Reservation::Reservation(ExecutorCore& core, Admission admission, const TaskOptions& options,
                         bool remote)
    : lane_(lane_for(options.priority)) {
  core.check();
  check_options(options);
  auto kept = Ref<ExecutorCore>::share(&core);
  reserved_ = core.reserve(admission, lane_, remote, options.token);
  if (reserved_ != Reserved::no) core_ = std::move(kept);
}

Reservation::~Reservation() {
  if (core_) core_->unreserve(reserved_);
}

void Reservation::fill(TaskBase& task, const TaskOptions& options,
                       std::shared_ptr<RemoteOwner> owner) {
  task.core = core_.get();
  task.lane = lane_;
  if (!is_plain(options) || task.is(TaskBase::remote)) {
    TaskExtras* extras = nullptr;
    try {
      extras = &store_options(task, options);
    } catch (...) {
      task.destroy();
      throw;
    }
    extras->remote_owner = std::move(owner);
    if (CancelState* state = extras->cancel_state) {
      state->set_task(TaskAccess::share<TaskHandle>(task));
    }
    if (options.group) {
      extras->group_serial = extras->group->add(*static_cast<TaskMember*>(extras->membership), {});
    }
  }
  std::exchange(core_, {})->submit_reserved(task, reserved_);
}

}  // namespace spool::detail
