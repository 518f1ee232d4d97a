#pragma once

#include <spool/task.hpp>

#include "core/group/group_state.hpp"
#include "core/sync/lock.hpp"
#include "core/sync/signal.hpp"

namespace spool::detail {

/// Keeps a task in its group from its submission until its reply is done.
///
/// Whoever has the task's last step calls let_go(), gives up its own share of the task, and calls
/// leave(). So a result that nobody else holds is destroyed before a close of the group returns.
class TaskMember final : public GroupMember {
 public:
  explicit TaskMember(TaskBase& task) noexcept;

  void let_go() noexcept;
  void leave() noexcept;

 private:
  bool is_task() const noexcept override { return true; }
  bool has_started() const noexcept override;
  bool has_finished() const noexcept override;
  bool is_calling() const noexcept override;
  void cancel(Canceller& canceller) noexcept override;
  void close(Pending /*pending*/) noexcept override {}
  void await(Blocker& blocker) override;

  TaskHandle handle() const noexcept;

  mutable Lock lock_;  // Taken after the group's.
  TaskHandle handle_;  // Empty after let_go().
  Latch left_;
};

}  // namespace spool::detail
