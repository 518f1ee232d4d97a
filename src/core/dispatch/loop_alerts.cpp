#include "core/dispatch/loop_alerts.hpp"

#include <utility>

#include <spool/detail/no_replies_scope.hpp>

#include "core/dispatch/blocker.hpp"
#include "core/dispatch/frame.hpp"
#include "core/report/report.hpp"
#include "core/sync/signal.hpp"

namespace spool::detail {

/// Each call holds a reference, so `gone` is set when the last call has returned.
class LoopAlerts::Listener final : public Counted {
 public:
  explicit Listener(std::function<void()> notify) : function(std::move(notify)) {}
  ~Listener() override {
    function = nullptr;
    Wakeups wakeups;
    gone->post(wakeups);
  }

  std::function<void()> function;
  const Ref<Signal> gone = Ref<Signal>::make(Signal::Kind::manual);
};

LoopAlerts::LoopAlerts(const Mailbox& mailbox) noexcept : mailbox_(mailbox) {}

LoopAlerts::~LoopAlerts() = default;

int LoopAlerts::fd() {
  if (!has_flag_.load()) {
    const ScopedLock lock(lock_);
    if (!flag_) {
      flag_.emplace();
      raise_wanted_.store(true);
      has_flag_.store(true);
      raise_if_wanted();
    }
  }
  return flag_->fd();
}

void LoopAlerts::set_listener(std::function<void()> function) {
  Ref<Listener> other = function ? Ref<Listener>::make(std::move(function)) : Ref<Listener>();
  {
    const ScopedLock lock(lock_);
    std::swap(listener_, other);
    has_listener_.store(static_cast<bool>(listener_));
    call_wanted_.store(static_cast<bool>(listener_));
  }
  if (other) {
    Ref<Signal> gone = std::exchange(other, {})->gone;
    const NoRepliesScope no_replies;
    if (Frame::count(this) == 0)
      Blocker({.name = "on_ready()", .closes = true}).take(std::move(gone));
  }
  alert();
}

void LoopAlerts::alert() noexcept {
  raise_if_wanted();
  if (!mailbox_.has_mail() || !call_wanted_.exchange(false)) return;
  const Frame frame(Frame::Kind::listener, this);
  const Ref<Listener> listener = [this] {
    const ScopedLock lock(lock_);
    return listener_;
  }();
  try {
    if (listener) listener->function();
  } catch (...) {
    report_error(std::current_exception(), "a dispatcher's on_ready function");
  }
}

void LoopAlerts::before_round() noexcept {
  if (has_listener_.load()) call_wanted_.store(true);
}

void LoopAlerts::after_round() noexcept {
  if (!has_flag_.load()) return;
  // Lowered whatever raise_wanted_ says: a sender may have cleared that long before it raised.
  flag_->lower();
  raise_wanted_.store(true);
  race_point();
  raise_if_wanted();
}

void LoopAlerts::raise_if_wanted() noexcept {
  if (mailbox_.has_mail() && raise_wanted_.exchange(false)) flag_->raise();
}

}  // namespace spool::detail
