#include <spool/executor.hpp>

#include "core/access.hpp"
#include "core/executor/executor_core.hpp"
#include "core/process/per_process.hpp"

namespace spool {

using detail::ExecutorCore;

namespace {

/// For calls that run replies, one of which may destroy the Executor.
detail::Ref<ExecutorCore> keep_alive(ExecutorCore* core) {
  core->check();
  return detail::Ref<ExecutorCore>::share(core);
}

}  // namespace

Executor::Executor(ExecutorOptions options)
    : bounded_(options.queue_capacity.has_value()),
      core_(ExecutorCore::start(std::move(options)).leak()) {}

Executor::~Executor() {
  if (core_->inherited()) {
    detail::keep_forever(core_);
    return;
  }
  core_->abandon();
  core_->release();
}

Executor& Executor::shared() { return detail::per_process<Executor>(); }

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

CancelToken Executor::shutdown_token() const { return core_->shutdown_token(); }

bool Executor::wait_idle(Timeout timeout) {
  return keep_alive(core_)->wait_idle(detail::Deadline(timeout));
}

void Executor::shutdown(Pending pending) { keep_alive(core_)->shutdown(pending); }

ExecutorStats Executor::stats() const {
  core_->check();
  return core_->stats();
}

int Executor::workers() const noexcept { return core_->workers(); }

namespace detail {

ExecutorHandle::ExecutorHandle(const Executor& executor) noexcept
    : state_(Ref<ExecutorCore>::share(Access::core(executor))) {}

ExecutorCore& ExecutorHandle::core() const {
  return state_ ? use(state_) : *Access::core(Executor::shared());
}

}  // namespace detail
}  // namespace spool
