#pragma once

#include <atomic>

#include <spool/task.hpp>

#include "core/group/group_state.hpp"
#include "core/sync/lock.hpp"
#include "core/sync/signal.hpp"
#include "core/task/membership.hpp"

namespace spool::detail {

/// A task as a member of its group. The task owns the first reference, and leave() gives that up.
class TaskMember final : public GroupMember, public Membership {
 public:
  explicit TaskMember(TaskBase& task) noexcept;

  void release_task() noexcept override;
  void leave() noexcept override;

 private:
  bool is_task() const noexcept override { return true; }
  bool has_started() const noexcept override;
  bool has_finished() const noexcept override;
  bool is_calling() const noexcept override;
  void cancel(Canceller& canceller) noexcept override;
  void close(Pending pending) noexcept override {
    if (pending == Pending::cancel) doomed_.store(true);
  }
  void await(Blocker& blocker) override;

  TaskHandle handle() const noexcept;

  mutable Lock lock_;
  TaskHandle handle_ SPOOL_GUARDED_BY(lock_);  // Empty after release_task().
  Latch left_;
  std::atomic<bool> doomed_{false};  // A close that cancels has covered it.
};

}  // namespace spool::detail
