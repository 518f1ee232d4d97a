#include <spool/cleanup_group.hpp>

#include "core/base/access.hpp"
#include "core/base/per_process.hpp"
#include "core/group/group_state.hpp"
#include "core/report/report.hpp"

namespace spool {

using detail::GroupState;
using detail::Ref;

CleanupGroup::CleanupGroup() : state_(Ref<GroupState>::make()) {}

CleanupGroup::~CleanupGroup() {
  if (state_->inherited()) {
    detail::keep_forever(state_.get());
    return;
  }
  try {
    state_->close(Pending::cancel, true);
  } catch (...) {
    detail::report_error(std::current_exception(), "the destructor of a CleanupGroup");
  }
}

// Each holds a reference of its own, since a callback may destroy the group.
void CleanupGroup::close_members(Pending pending) {
  Ref<GroupState>::share(&use(state_))->close(pending);
}

void CleanupGroup::cancel() { Ref<GroupState>::share(&use(state_))->cancel(); }

detail::GroupHandle::GroupHandle(const CleanupGroup* group) noexcept {
  if (group != nullptr) state_ = Access::state(*group);
}

}  // namespace spool
