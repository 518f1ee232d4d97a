#pragma once

#include <spool/cleanup_group.hpp>
#include <spool/detail/hook.hpp>
#include <spool/detail/ref.hpp>
#include <spool/enums.hpp>

namespace spool {

class Executor;

namespace detail {
class ExecutorCore;

/// Converts from an Executor, and may outlive it. An empty one stands for Executor::shared().
class ExecutorHandle {
 public:
  ExecutorHandle() noexcept = default;
  ExecutorHandle(const Executor& executor) noexcept;
  ExecutorCore& core() const;

 private:
  Ref<ExecutorCore> state_;
};
}  // namespace detail

/// Where and how the callbacks of a Wait, Timer or Work run. They copy what they need from it, and
/// it may outlive the executor and the group. An Executor converts to one.
struct Environment {
  /// An Executor. By default Executor::shared().
  detail::ExecutorHandle executor{};
  /// A CleanupGroup*, to own what is made with this environment.
  detail::GroupHandle group{};
  Priority priority = Priority::normal;
  /// Runs once for each member that close_members(Pending::cancel) ends, on the closing thread,
  /// after the member's last callback has returned. It does not run for a member whose handle was
  /// closed or destroyed before then. A task has no environment, so for a task the
  /// group runs the one that it was given last.
  detail::Hook<> on_group_cancel{};
};

}  // namespace spool
