#pragma once

#include <cstddef>

#include <spool/detail/ref.hpp>
#include <spool/enums.hpp>

namespace spool {

namespace detail {
class GroupState;
}

/// Owns the tasks, waits, timers and work made with it, so that one call ends them all. Declare it
/// after whatever their callbacks use. Any thread may use it, its members' callbacks too.
class CleanupGroup {
 public:
  CleanupGroup();
  CleanupGroup(const CleanupGroup&) = delete;
  CleanupGroup& operator=(const CleanupGroup&) = delete;
  /// close_members(Pending::cancel). What joins later, through an Environment or TaskOptions that
  /// still names the group, is cancelled at once.
  ~CleanupGroup();

  /// Disarms and closes every member, and waits for their callbacks, tasks and replies, running
  /// those of the replies that belong to this thread. The members' handles are then inert, and the
  /// group can be used again.
  ///
  /// With Pending::cancel, queued callbacks are dropped, tasks are cancelled with
  /// CancelReason::group, and at the end Environment::on_group_cancel runs here for each member.
  ///
  /// It covers a member's continuations and the earlier links of its chain. It does not wait for
  /// the member that calls it. It runs the replies of the others even inside a reply.
  void close_members(Pending pending = Pending::run);

  /// Cancels the tasks, disarms the waits and timers, and drops queued callbacks. It runs no
  /// replies, and waits only for an Io's cancelled operations. The members stay in the group.
  void cancel();

 private:
  friend struct detail::Access;
  detail::Ref<detail::GroupState> state_;
};

namespace detail {
/// Converts from a CleanupGroup*, and may outlive the group.
class GroupHandle {
 public:
  GroupHandle() noexcept = default;
  GroupHandle(std::nullptr_t) noexcept {}
  GroupHandle(const CleanupGroup* group) noexcept;
  explicit operator bool() const noexcept { return static_cast<bool>(state_); }

 private:
  friend struct Access;
  Ref<GroupState> state_;
};
}  // namespace detail

}  // namespace spool
