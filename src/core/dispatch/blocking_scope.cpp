#include <spool/blocking_scope.hpp>

#include "core/dispatch/thread_state.hpp"

namespace spool {

BlockingScope::BlockingScope() noexcept {
  const detail::ThreadState* thread = detail::ThreadState::current_if_any();
  observer_ = thread != nullptr ? thread->observer : nullptr;
  if (observer_ != nullptr) observer_->block();
}

BlockingScope::~BlockingScope() {
  if (observer_ != nullptr && !fork_guard_.inherited()) observer_->unblock();
}

}  // namespace spool
