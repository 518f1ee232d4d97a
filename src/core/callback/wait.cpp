#include <mutex>

#include <spool/wait.hpp>

#include "core/access.hpp"
#include "core/callback/callback_object.hpp"
#include "core/reactor/reactor.hpp"
#include "core/task/task_control.hpp"

namespace spool {
namespace detail {
namespace {

/// What one arming watches. It is let go outside the arming lock.
struct Watched {
  Ref<Signal> signal{};
  CancelToken token{};  // Keeps the signal's deadline and links in force.
  os::Fd process{};
  int fd = -1;
  os::Readiness wanted{};
  bool is_descriptor = false;
};

/// An arming has up to two rivals, its source and its time-out, and disarm() is a third. The one
/// that clears `armed_` wins. The losers stay registered, and harmless, until detach().
class WaitObject final : public CallbackObject, Signal::Watcher, Timed, DescriptorWatcher {
 public:
  WaitObject(const Environment& environment, Callback<WaitResult> function)
      : CallbackObject(environment, Overlap::never), function_(std::move(function)) {}

  bool arm(Watched watched, const Deadline& deadline) {
    Watched previous;
    Wakeups wakeups;
    const std::scoped_lock lock(arming_lock_);
    armed_.store(false);
    previous = detach();
    if (inert()) return false;
    const bool timed = !deadline.is_never() && !deadline.had_passed_when_made();
    Reactor* reactor = timed || watched.is_descriptor ? &Reactor::get() : nullptr;
    if (next_firing_.empty()) next_firing_.emplace_back();
    next_firing_.front().signal = watched.signal;

    watched_ = std::move(watched);
    reactor_ = reactor;
    armed_.store(true);
    try {
      attach(deadline, wakeups);
      has_timer_ = timed && armed_.load();
      if (has_timer_) reactor->timers().add(*this, deadline);
    } catch (...) {
      armed_.store(false);
      previous = detach();
      throw;
    }
    if (deadline.had_passed_when_made()) fire(WaitResult::timed_out, wakeups);
    return true;
  }

  bool disarm() noexcept override {
    Watched previous;
    const std::scoped_lock lock(arming_lock_);
    const bool stopped = armed_.exchange(false);
    previous = detach();
    return stopped && !inert();
  }

 private:
  void attach(const Deadline& deadline, Wakeups& wakeups) {
    if (watched_.signal) watched_.signal->watch(*this, wakeups);
    if (!watched_.is_descriptor) return;
    // The reactor might not report a ready descriptor before a short time-out.
    if (!deadline.is_never() && os::is_ready(watched_.fd, watched_.wanted)) {
      fire(WaitResult::signalled, wakeups);
    } else {
      reactor_->watch(*this, watched_.fd, watched_.wanted);
    }
  }

  /// When this returns, no rival of the last arming is in fire() or will get there.
  Watched detach() noexcept {
    if (watched_.signal) watched_.signal->unwatch(*this);
    if (watched_.is_descriptor) reactor_->unwatch(*this);
    if (std::exchange(has_timer_, false)) reactor_->timers().remove(*this);
    return std::exchange(watched_, {});
  }

  bool fire(WaitResult result, Wakeups& wakeups) noexcept {
    const std::scoped_lock lock(executor_lock());
    if (inert() || !armed_.exchange(false)) return false;
    next_firing_.front().result = result;
    queue_one(wakeups, &next_firing_);
    return true;
  }

  bool accept(Wakeups& wakeups) noexcept override { return fire(WaitResult::signalled, wakeups); }
  void descriptor_ready(Wakeups& wakeups) noexcept override {
    fire(WaitResult::signalled, wakeups);
  }
  Time expire(Wakeups& wakeups) noexcept override {
    fire(WaitResult::timed_out, wakeups);
    return 0;
  }

  void call(WaitResult result) override {
    {
      Watched finished;
      const std::scoped_lock lock(arming_lock_);
      if (!armed_.load()) finished = detach();
    }
    function_(result);
  }
  void destroy_function() noexcept override { function_.reset(); }

  Callback<WaitResult> function_;
  std::atomic<bool> armed_{false};
  Firings next_firing_;  // The winner's while armed, and otherwise under the arming lock.

  Lock arming_lock_;
  bool has_timer_ = false;
  Watched watched_;
  Reactor* reactor_ = nullptr;
};

bool arm_wait(const Ref<CallbackObject>& object, Watched watched, Timeout timeout) {
  return object && static_cast<WaitObject&>(use(object)).arm(std::move(watched), Deadline(timeout));
}

Ref<Signal> checked_signal(const Ref<Signal>& signal) { return Ref<Signal>::share(&use(signal)); }

}  // namespace
}  // namespace detail

using detail::Access;

void Wait::create(const Environment& environment, detail::Callback<WaitResult> callback) {
  object_ = detail::CallbackObject::create<detail::WaitObject>(environment, std::move(callback));
}

bool Wait::arm(const Event& event, Timeout timeout) const {
  return detail::arm_wait(object_, {.signal = detail::checked_signal(Access::state(event))},
                          timeout);
}

bool Wait::arm(const Semaphore& semaphore, Timeout timeout) const {
  return detail::arm_wait(object_, {.signal = detail::checked_signal(Access::state(semaphore))},
                          timeout);
}

bool Wait::arm(const CancelToken& token, Timeout timeout) const {
  detail::Watched watched{.token = token};
  if (const auto& state = Access::state(token)) watched.signal = use(state).signal();
  return detail::arm_wait(object_, std::move(watched), timeout);
}

bool Wait::arm(const detail::TaskHandle& task, Timeout timeout) const {
  return detail::arm_wait(
      object_, {.signal = detail::settled_signal(detail::TaskAccess::checked(task))}, timeout);
}

bool Wait::arm(detail::SystemSource source, Timeout timeout) const {
  using Kind = detail::SystemSource::Kind;
  detail::Watched watched{
      .fd = source.id,
      .wanted = {.read = source.kind != Kind::writable, .write = source.kind == Kind::writable},
      .is_descriptor = true};
  if (source.kind == Kind::process_exit) {
    disarm();  // In case the next line throws.
    watched.process = os::watch_process(source.id);
    watched.fd = watched.process.get();
  }
  return detail::arm_wait(object_, std::move(watched), timeout);
}

bool Wait::disarm() const { return object_ && use(object_).disarm(); }

}  // namespace spool
