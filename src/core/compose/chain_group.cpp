#include "core/compose/chain_group.hpp"

#include "core/base/access.hpp"
#include "core/compose/driver.hpp"
#include "core/executor/task_control.hpp"
#include "core/group/group_state.hpp"
#include "core/task/wait_graph.hpp"

namespace spool::detail {
namespace {

bool is_in_open_group(const TaskExtras* task) noexcept {
  return task != nullptr && task->group && !task->group->has_closed(task->group_serial);
}

}  // namespace

GroupHandle inherit_group(TaskBase& continuation, const TaskBase& source) {
  const TaskExtras* extras = extras_if_any(source);
  if (!is_in_open_group(extras)) return {};
  extras_of(continuation).inherits_group = true;
  return Access::wrap<GroupHandle>(extras->group);
}

void pass_group_on(TaskBase& join, std::span<const TaskHandle* const> inputs) {
  const TaskExtras* latest = nullptr;
  for (const TaskHandle* input : inputs) {
    const TaskExtras* extras = extras_if_any(*TaskAccess::task(*input));
    if (!is_in_open_group(extras)) continue;
    if (latest != nullptr && latest->group != extras->group) return;
    if (latest == nullptr || extras->group_serial > latest->group_serial) latest = extras;
  }
  if (latest == nullptr) return;
  extras_of(join).group = latest->group;
  extras_of(join).group_serial = latest->group_serial;
}

/// Follows the earlier links of a task that has ended before them, to stand in its group for them,
/// or to cancel them for a waiter. It holds a reference to itself until the last has ended.
class Driver::EarlierLinks final : public GroupMember, public Dependency {
 public:
  EarlierLinks(Driver& driver, bool cancelled) noexcept
      : ended_(driver.task), cancelled_(cancelled) {
    dependent = &driver;
  }

  /// It may be gone afterwards.
  void follow_next() noexcept {
    const auto self = Ref<EarlierLinks>::share(this);
    while (TaskBase* next = unfinished_link(*ended_.get())) {
      if (WaitGraph graph; !graph.add(*this, *next)) continue;
      if (!cancelled_.load()) return;
      Canceller canceller;
      cancel_earlier_link(*ended_.get(), canceller);
      return canceller.run_or_hand_over();
    }
    leave_group();
    release();
  }

 private:
  bool is_task() const noexcept override { return true; }
  bool has_finished() const noexcept override { return true; }
  bool is_calling() const noexcept override { return false; }
  void close(Pending /*pending*/) noexcept override {}
  void cancel(Canceller& canceller) noexcept override {
    cancelled_.store(true);
    cancel_earlier_link(*ended_.get(), canceller);
  }
  void await(Blocker& blocker) override {
    await_earlier_links(*ended_.get(), {}, blocker, cancelled_.load());
  }

  const TaskPin ended_;
  std::atomic<bool> cancelled_;
};

void Driver::leave_chain_behind() noexcept {
  if (unfinished_link(task) == nullptr) return;
  left_chain.store(true);
  const bool awaited = chain_waiters.load() > 0;
  const TaskExtras* options = options_of(task);
  const bool is_member = options != nullptr && options->membership != nullptr;
  if (!awaited && !is_member) return;
  const Cancellation* cancellation = cancellation_of(task);
  const bool by_group = cancellation != nullptr && cancellation->reason == CancelReason::group;
  EarlierLinks& links = *Ref<EarlierLinks>::make(*this, awaited || by_group).leak();
  if (is_member) options->group->add(links, {});
  links.follow_next();
}

void Driver::follow_earlier_links(const Dependency& links) noexcept {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the graph has let go of it
  static_cast<EarlierLinks&>(const_cast<Dependency&>(links)).follow_next();
}

}  // namespace spool::detail
