#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <spool/detail/ref.hpp>
#include <spool/enums.hpp>

#include "core/base/list.hpp"
#include "core/sync/lock.hpp"

namespace spool::detail {

class Blocker;
class Canceller;
class Frame;
class GroupState;

/// In annotations, this stands for the lock of whichever group the data belongs to.
struct SPOOL_CAPABILITY GroupLock {};
extern GroupLock group_lock;

/// Shared, since copying a std::function is user code.
using GroupCancelHandler = std::shared_ptr<const std::function<void()>>;

/// A task, post, wait, timer or work as its group sees it. It holds a reference to itself while it
/// is in the group.
class GroupMember : public Counted, public Link {
 public:
  /// Does nothing outside a group. No later call concerns the group.
  void leave_group() noexcept;
  GroupState* group() const noexcept;

 private:
  friend class GroupState;

  virtual bool is_task() const noexcept = 0;
  /// A task whose body has begun.
  virtual bool has_started() const noexcept { return false; }
  /// A task that is done, or an object whose handle closed it before its last callback returned.
  /// Its owner is cleaning it up, so the group does not.
  virtual bool has_finished() const noexcept = 0;
  virtual bool is_calling() const noexcept = 0;
  virtual void cancel(Canceller& canceller) noexcept = 0;
  /// Lets it begin nothing new.
  virtual void close(Pending pending) noexcept = 0;
  /// Waits for all of it that the calling thread is not itself holding up.
  virtual void await(Blocker& blocker) = 0;

  Ref<GroupState> group_;  // Set once, before it joins.
  GroupCancelHandler on_cancel_ SPOOL_GUARDED_BY(group_lock);
  std::uint64_t serial_ SPOOL_GUARDED_BY(group_lock) = 0;
  /// How many of its callbacks are inside a close of the group.
  int closers_inside_ SPOOL_GUARDED_BY(group_lock) = 0;
  /// Some close has taken on running on_cancel_, so no other will.
  bool claimed_ SPOOL_GUARDED_BY(group_lock) = false;
};

class GroupState final : public Counted {
 public:
  /// A member that joins during a cancelling close, or after the end, is cancelled and closed.
  /// Returns its serial.
  std::uint64_t add(GroupMember& member, GroupCancelHandler on_cancel) noexcept;
  /// Whether a close that covered the member with that serial has ended.
  bool has_closed(std::uint64_t serial) noexcept;
  /// For a task that the calling code submits: how many members in a row have each submitted the
  /// next during a cancelling close. Throws Cancelled if that is so many that it might never end.
  int late_generation();
  void cancel();
  void close(Pending pending, bool for_good = false);

 private:
  friend class GroupMember;
  using Members = std::vector<Ref<GroupMember>>;
  class Closing;

  /// Holds the group's lock. It is unchecked because it does so in the name of `group_lock`.
  class SPOOL_SCOPED_CAPABILITY Locked {
   public:
    explicit Locked(GroupState& group) noexcept SPOOL_ACQUIRE(group_lock) SPOOL_UNCHECKED_LOCKING
        : held_(group.lock_) {}
    ~Locked() SPOOL_RELEASE() SPOOL_UNCHECKED_LOCKING {}  // NOLINT(modernize-use-equals-default)

   private:
    ScopedLock<Lock> held_;
  };

  Members members_after(std::uint64_t serial) const SPOOL_REQUIRES(group_lock);
  static void cancel_all(const Members& members) noexcept;

  Lock lock_{LockRank::group};
  List<GroupMember> members_ SPOOL_GUARDED_BY(group_lock);  // In order of serial.
  std::uint64_t last_serial_ SPOOL_GUARDED_BY(group_lock) = 0;
  std::uint64_t closed_serial_ SPOOL_GUARDED_BY(group_lock) = 0;
  /// Cancelling closes in progress. The destructor's never ends.
  int cancelling_ SPOOL_GUARDED_BY(group_lock) = 0;
  GroupCancelHandler latest_on_cancel_ SPOOL_GUARDED_BY(group_lock);
};

/// The group of the body, reply or callback that a frame is in, or null.
GroupState* group_of(const Frame& frame) noexcept;

}  // namespace spool::detail
