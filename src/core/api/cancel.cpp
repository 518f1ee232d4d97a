#include <string>

#include <spool/cancel.hpp>
#include <spool/detail/no_replies_scope.hpp>

#include "core/base/access.hpp"
#include "core/base/per_process.hpp"
#include "core/cancel/canceller.hpp"
#include "core/dispatch/blocker.hpp"
#include "core/dispatch/frame.hpp"
#include "core/task/needed_steps.hpp"
#include "core/waiting/drain.hpp"

namespace spool {

using detail::Access;
using detail::CancelState;
using detail::Ref;

Cancelled::Cancelled(CancelReason reason, std::string_view message)
    : Cancelled(detail::cancelled_now(reason, message)) {}

Cancelled::Cancelled(Cancellation cancellation)
    : std::runtime_error("cancelled (" + std::string(to_string(cancellation.reason)) + ")" +
                         (cancellation.message.empty() ? "" : ": " + cancellation.message)),
      cancellation_(std::make_shared<const Cancellation>(std::move(cancellation))) {}

CancelRegistration& CancelRegistration::operator=(CancelRegistration&& other) noexcept {
  const CancelRegistration previous(std::move(*this));
  std::swap(callback_, other.callback_);
  return *this;
}

void CancelRegistration::reset() noexcept {
  const Ref<detail::CancelCallback> callback = std::move(callback_);
  if (!callback) return;
  if (callback->inherited()) return detail::keep_forever(callback.get());
  const detail::ThreadState* runner = callback->state->remove_callback(*callback);
  if (runner == nullptr || callback->returned.is_open() ||
      detail::Frame::count(callback.get()) > 0) {
    return;
  }
  const detail::NoRepliesScope no_replies;
  const detail::AwaitingCancelCallback note(*callback);
  detail::Blocker blocker({.name = "a CancelRegistration's release", .closes = true});
  const detail::Blocker::Awaiting awaiting(blocker, {.thread_id = callback->runner_id});
  const detail::NeededSteps steps(blocker, {.callback = callback.get()});
  blocker.take(callback->returned.signal());
}

#ifdef __cpp_lib_jthread
CancelToken::CancelToken(const std::stop_token& stop) {
  if (stop.stop_possible()) state_ = CancelState::following(stop);
}

CancelToken::operator std::stop_token() const {
  return state_ ? use(state_).stop_token() : std::stop_token();
}
#endif

bool CancelToken::cancelled() const noexcept { return state_ && state_->cancelled(); }

std::optional<Cancellation> CancelToken::cancellation() const {
  if (!cancelled()) return std::nullopt;
  return state_->cancellation();
}

void CancelToken::throw_if_cancelled() const {
  if (cancelled()) throw Cancelled(state_->cancellation());
}

bool CancelToken::wait(Timeout timeout) const {
  const detail::Deadline deadline(timeout);
  detail::Blocker blocker({.name = "CancelToken::wait()"});
  if (!state_) return blocker.until([] { return false; }, deadline);
  const CancelToken kept = *this;  // With its deadline and links, whatever a reply does to ours.
  return use(state_).cancelled() || blocker.take(state_->signal(), deadline);
}

CancelRegistration CancelToken::subscribe(detail::Callback<> callback) const {
  CancelRegistration registration;
  if (!state_) return registration;
  auto node =
      Ref<detail::CancelCallback>::make(Ref<CancelState>::share(&use(state_)), std::move(callback));
  if (node->state->add_callback(*node)) {
    registration.callback_ = std::move(node);
  } else {
    node->run();
  }
  return registration;
}

CancelSource::CancelSource() : token_(Access::wrap<CancelToken>(Ref<CancelState>::make())) {}

CancelSource::CancelSource(Timeout timeout)
    : token_(Access::wrap<CancelToken>(CancelState::linked({}, timeout))) {}

CancelSource::CancelSource(Ref<CancelState> state) noexcept
    : token_(Access::wrap<CancelToken>(std::move(state))) {}

CancelSource CancelSource::linked(const std::vector<CancelToken>& parents, Timeout timeout) {
  return CancelSource(CancelState::linked(parents, timeout));
}

bool CancelSource::cancel(CancelReason reason, std::string_view message) const {
  CancelState& state = use(Access::state(token_));
  if (state.cancelled()) return false;
  // A thread that sees the flag may destroy this source before the call has returned.
  const auto kept = Ref<CancelState>::share(&state);
  detail::Canceller canceller;
  const bool won = canceller.add(state, detail::cancelled_now(reason, message));
  canceller.run();
  return won;
}

}  // namespace spool
