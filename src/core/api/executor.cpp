#include <spool/detail/wait_hook.hpp>
#include <spool/executor.hpp>

#include "core/base/access.hpp"
#include "core/base/per_process.hpp"
#include "core/executor/executor_core.hpp"
#include "core/waiting/drain.hpp"
#include "core/waiting/shutdown.hpp"

namespace spool {

using detail::ExecutorCore;

namespace {

/// For calls that run replies, one of which may destroy the Executor.
detail::Ref<ExecutorCore> keep_alive(ExecutorCore* core) {
  core->check();
  return detail::Ref<ExecutorCore>::share(core);
}

ExecutorCore* start_executor(ExecutorOptions options) {
  detail::Ref<ExecutorCore> core = ExecutorCore::make(std::move(options));
  try {
    core->start_workers();
  } catch (...) {
    detail::abandon(*core);
    throw;
  }
  return core.leak();
}

}  // namespace

Executor::Executor(ExecutorOptions options)
    : bounded_(options.queue_capacity.has_value()), core_(start_executor(std::move(options))) {}

Executor::~Executor() {
  if (core_->inherited()) {
    detail::keep_forever(core_);
    return;
  }
  detail::abandon(*core_);
  core_->release();
}

Executor& Executor::shared() {
  return detail::per_process<Executor, detail::UnloadStage::shared_executor>();
}

void Executor::enqueue(detail::TaskBase& task, Priority priority) {
  try {
    core_->check();
    core_->submit(task, detail::lane_for(priority));
  } catch (...) {
    task.destroy();
    throw;
  }
}

void Executor::enqueue(detail::Callback<>&& body, Priority priority) {
  core_->check();
  core_->post(std::move(body), detail::lane_for(priority));
}

CancelToken Executor::shutdown_token() const { return core_->shutdown_source().token(); }

bool Executor::wait_idle(Timeout timeout) {
  return detail::wait_idle(*keep_alive(core_), detail::Deadline(timeout));
}

void Executor::shutdown(Pending pending) { detail::shutdown(*keep_alive(core_), pending); }

ExecutorStats Executor::stats() const {
  core_->check();
  return core_->stats();
}

int Executor::workers() const noexcept { return core_->slots(); }

namespace detail {

void cancel_at_exit(Executor& executor) {
  abandon(*keep_alive(Access::core(executor)), Pending::cancel);
}

ExecutorHandle::ExecutorHandle(const Executor& executor) noexcept
    : state_(Ref<ExecutorCore>::share(Access::core(executor))) {}

ExecutorCore& ExecutorHandle::core() const {
  return state_ ? use(state_) : *Access::core(Executor::shared());
}

}  // namespace detail
}  // namespace spool
