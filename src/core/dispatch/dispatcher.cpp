#include <memory>
#include <stdexcept>

#include <spool/dispatcher.hpp>

#include "core/access.hpp"
#include "core/dispatch/blocker.hpp"
#include "core/dispatch/thread_state.hpp"

namespace spool {

using detail::ThreadState;

Dispatcher Dispatcher::current() {
  return detail::Access::wrap<Dispatcher>(detail::Ref<ThreadState>::share(&ThreadState::current()));
}

int Dispatcher::pump(Timeout timeout) const {
  if (const ThreadState& owner = use(state_); !is_current()) {
    throw std::logic_error("spool: pump() on " + detail::describe_thread(os::thread_id()) +
                           ", but the dispatcher belongs to " + detail::describe_thread(owner.id));
  }
  detail::Blocker blocker({.all = true});
  blocker.until([&] { return blocker.served().taken > 0; }, detail::Deadline(timeout));
  return blocker.served().ran;
}

bool Dispatcher::enqueue(detail::Callback<> function) const {
  state_->check();
  const auto target = state_;  // The function may run, and destroy this handle, before we return.
  auto* posted = new detail::PostedFunction(std::move(function));
  if (detail::Wakeups wakeups; !target->mailbox.push(*posted, wakeups)) {
    delete posted;
    return false;
  }
  if (target->alerts.wanted()) target->alerts.alert();
  return true;
}

int Dispatcher::fd() const { return use(state_).alerts.fd(); }

void Dispatcher::on_ready(std::function<void()> notify) const {
  use(state_).alerts.set_listener(std::move(notify));
}

bool Dispatcher::is_current() const noexcept {
  return state_.get() == ThreadState::current_if_any();
}

}  // namespace spool
