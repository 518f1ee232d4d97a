#pragma once

namespace spool::detail {

/// What keeps a task in its cleanup group, from its submission until its reply is done.
///
/// The thread that does the task's last step calls release_task(), gives up its own share of the
/// task, and then calls leave(). So a result that nobody else holds is destroyed before a close of
/// the group returns.
class Membership {
 public:
  /// Runs no user code, since the caller still has a share of the task.
  virtual void release_task() noexcept = 0;
  /// The caller must not use the membership afterwards.
  virtual void leave() noexcept = 0;

 protected:
  ~Membership() = default;
};

}  // namespace spool::detail
