#include "core/group/group_state.hpp"

#include <algorithm>

#include "core/cancel/canceller.hpp"
#include "core/dispatch/blocker.hpp"
#include "core/dispatch/frame.hpp"
#include "core/report/report.hpp"
#include "core/task/task_extras.hpp"

namespace spool::detail {

/// One call of close(). It works in rounds, since a member's callback may add members.
class GroupState::Closing {
 public:
  Closing(GroupState& group, Pending pending, bool for_good)
      : group_(group),
        pending_(pending),
        blocker_({.name = for_good ? "a CleanupGroup's destructor" : "close_members()",
                  .closes = pending == Pending::cancel,
                  .drains = pending == Pending::run,
                  .expects_loss = true},
                 {.owner = &group}) {
    const Locked lock(group_);
    callers_ = group_.members_after(0);  // Dropping these here is safe: each holds itself too.
    std::erase_if(callers_, [](const Ref<GroupMember>& member) { return !member->is_calling(); });
    for (const auto& member : callers_) ++member->closers_inside_;
    if (pending_ == Pending::cancel) ++group_.cancelling_;
  }
  Closing(const Closing&) = delete;
  Closing& operator=(const Closing&) = delete;

  ~Closing() {
    GroupCancelHandler latest;
    {
      const Locked lock(group_);
      for (const auto& member : callers_) --member->closers_inside_;
      if (pending_ == Pending::cancel) --group_.cancelling_;
      group_.closed_serial_ = std::max(group_.closed_serial_, serial_);
      latest = std::move(group_.latest_on_cancel_);
    }
    Frame::for_each([this](const Frame& frame) {
      if (pending_ == Pending::cancel && group_of(frame) == &group_) frame.outlives_group = true;
    });
    for (const auto& [member, handler] : handlers_) {
      // A callback may have closed its own handle while we waited for it.
      if (!member->is_task() && member->has_finished()) continue;
      try {
        (*handler)();
      } catch (...) {
        report_error(std::current_exception(), "on_group_cancel");
      }
    }
  }

  /// False if no member has joined since the last round.
  bool run_round() {
    blocker_.begin_round();
    Members members;
    Members awaited;
    bool has_grown = false;  // Those that have left again may have posted too.
    {
      const Locked lock(group_);
      has_grown = serial_ != group_.last_serial_;
      members = group_.members_after(std::exchange(serial_, group_.last_serial_));
      for (const auto& member : members) {
        claim(*member);
        // Two members that both close the group must not both wait for the other.
        if (callers_.empty() || member->closers_inside_ == 0 || member->is_calling()) {
          awaited.push_back(member);
        }
      }
    }
    for (const auto& member : members) member->close(pending_);
    if (pending_ == Pending::cancel) cancel_all(members);
    if (!awaited.empty()) Canceller::finish_enclosing();
    for (const auto& member : awaited) await(*member);
    // What the members have posted here must not outlive the close. It may add members.
    has_mail_due_ |= has_grown;
    return !members.empty() || (std::exchange(has_mail_due_, false) && blocker_.serve_sent(true));
  }

  void throw_if_deadlocked() const {
    if (deadlock_) std::rethrow_exception(deadlock_);
  }

 private:
  // The exception may unwind what the other members use, so they are waited for first.
  void await(GroupMember& member) {
    try {
      member.await(blocker_);
    } catch (const DeadlockError&) {
      if (!deadlock_) deadlock_ = std::current_exception();
    }
  }

  void claim(GroupMember& member) SPOOL_REQUIRES(group_lock) {
    if (std::exchange(member.claimed_, true) || member.has_finished()) return;
    const auto& handler = member.is_task() ? group_.latest_on_cancel_ : member.on_cancel_;
    if (pending_ == Pending::cancel && handler)
      handlers_.emplace_back(Ref<GroupMember>::share(&member), handler);
  }

  GroupState& group_;
  const Pending pending_;
  Blocker blocker_;
  Members callers_;
  std::vector<std::pair<Ref<GroupMember>, GroupCancelHandler>> handlers_;
  std::uint64_t serial_ = 0;
  bool has_mail_due_ = false;
  std::exception_ptr deadlock_;
};

void GroupMember::leave_group() noexcept {
  if (!group_) return;
  GroupCancelHandler handler;
  {
    const GroupState::Locked lock(*group_);
    group_->members_.remove(*this);
    handler = std::move(on_cancel_);
  }
  release();
}

GroupState* GroupMember::group() const noexcept { return group_.get(); }

GroupState* group_of(const Frame& frame) noexcept {
  if (frame.subject == nullptr || frame.core == nullptr) return nullptr;
  if (frame.kind == Frame::Kind::callback) {
    return static_cast<const GroupMember*>(frame.subject)->group();
  }
  if (frame.kind != Frame::Kind::task && frame.kind != Frame::Kind::reply) return nullptr;
  const TaskExtras* options = options_of(*static_cast<const TaskBase*>(frame.subject));
  return options != nullptr && options->group_address != nullptr ? options->group.get() : nullptr;
}

bool GroupState::has_closed(std::uint64_t serial) noexcept {
  const Locked lock(*this);
  return serial <= closed_serial_;
}

std::uint64_t GroupState::add(GroupMember& member, GroupCancelHandler on_cancel) noexcept {
  member.group_ = Ref<GroupState>::share(this);
  member.retain();
  std::uint64_t serial = 0;
  {
    const Locked lock(*this);
    member.on_cancel_ = on_cancel;
    serial = member.serial_ = ++last_serial_;
    members_.push_back(member);
    if (on_cancel) latest_on_cancel_.swap(on_cancel);
    if (cancelling_ == 0) return serial;
  }
  member.close(Pending::cancel);
  cancel_all({Ref<GroupMember>::share(&member)});
  return serial;
}

int GroupState::late_generation() {
  constexpr int last_generation = 8;  // More than a clean-up in several stages takes.
  const Frame* frame = Frame::innermost();
  if (frame == nullptr || frame->kind == Frame::Kind::callback || group_of(*frame) != this)
    return 0;
  if (const Locked lock(*this); cancelling_ == 0) return 0;
  const int parent = options_of(*static_cast<const TaskBase*>(frame->subject))->late_generation;
  if (parent < last_generation) return parent + 1;
  throw Cancelled(cancelled_now(CancelReason::group, "it is closing, and takes no more tasks"));
}

void GroupState::cancel() {
  const Members members = [this] {
    const Locked lock(*this);
    return members_after(0);
  }();
  cancel_all(members);
}

void GroupState::close(Pending pending, bool for_good) {
  if (for_good) {
    const Locked lock(*this);
    ++cancelling_;
  }
  Closing closing(*this, pending, for_good);
  while (closing.run_round()) {
  }
  closing.throw_if_deadlocked();
}

GroupState::Members GroupState::members_after(std::uint64_t serial) const {
  Members found;
  for (GroupMember* member = members_.back(); member != nullptr && member->serial_ > serial;
       member = List<GroupMember>::before(*member)) {
    found.push_back(Ref<GroupMember>::share(member));
  }
  std::reverse(found.begin(), found.end());
  return found;
}

// Waiting tasks go first. Otherwise a running task could end, and its worker start one of them.
void GroupState::cancel_all(const Members& members) noexcept {
  Canceller canceller;
  for (const auto& member : members) {
    if (!member->has_started()) member->cancel(canceller);
  }
  for (const auto& member : members) {
    if (member->has_started()) member->cancel(canceller);
  }
  canceller.run();
}

}  // namespace spool::detail
