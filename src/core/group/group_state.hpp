#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <spool/detail/ref.hpp>
#include <spool/enums.hpp>

#include "core/sync/list.hpp"
#include "core/sync/lock.hpp"

namespace spool::detail {

class Blocker;
class Canceller;
class GroupState;

/// Shared, since copying a std::function is user code.
using GroupCancelHandler = std::shared_ptr<const std::function<void()>>;

/// A task, wait, timer or work as its group sees it. It holds a reference to itself while it is in
/// the group.
class GroupMember : public Counted, public Link {
 public:
  /// Does nothing outside a group. No later call concerns the group.
  void leave_group() noexcept;

 private:
  friend class GroupState;

  virtual bool is_task() const noexcept = 0;
  /// A task whose body has begun.
  virtual bool has_started() const noexcept { return false; }
  /// Closed by its own handle, or done, and only yet to leave.
  virtual bool has_finished() const noexcept = 0;
  virtual bool is_calling() const noexcept = 0;
  virtual void cancel(Canceller& canceller) noexcept = 0;
  /// Lets it begin nothing new.
  virtual void close(Pending pending) noexcept = 0;
  /// Waits for all of it that the calling thread is not itself holding up.
  virtual void await(Blocker& blocker) = 0;

  Ref<GroupState> group_;  // Set once, before it joins.
  // Guarded by the group's lock.
  GroupCancelHandler on_cancel_;
  std::uint64_t serial_ = 0;
  int closers_inside_ = 0;
  bool claimed_ = false;  // Some close has decided whether on_cancel_ runs.
};

class GroupState final : public Counted {
 public:
  /// A member that joins during a cancelling close, or after the end, is cancelled and closed.
  void add(GroupMember& member, GroupCancelHandler on_cancel) noexcept;
  void cancel();
  void close(Pending pending, bool for_good = false);

 private:
  friend class GroupMember;
  using Members = std::vector<Ref<GroupMember>>;
  class Closing;

  Members members_after(std::uint64_t serial) const;
  static void cancel_all(const Members& members) noexcept;

  Lock lock_;
  List<GroupMember> members_;  // In order of serial.
  std::uint64_t last_serial_ = 0;
  int cancelling_ = 0;  // Closes in progress. The last one, for good, never ends.
  GroupCancelHandler latest_on_cancel_;
};

}  // namespace spool::detail
