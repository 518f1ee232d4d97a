#include <stdexcept>

#include <spool/timer.hpp>

#include "core/base/access.hpp"
#include "core/callback/callback_object.hpp"
#include "core/reactor/reactor.hpp"

namespace spool {
namespace detail {
namespace {

class TimerObject final : public CallbackObject, Timed {
 public:
  TimerObject(const Environment& environment, Callback<> function)
      : CallbackObject(environment, Overlap::never), function_(std::move(function)) {}

  bool arm(const Deadline& deadline, const TimerOptions& options) {
    Wakeups wakeups;
    const ScopedLock lock(arming_lock_);
    detach();
    if (inert()) return false;
    period_ = options.period.count();
    if (deadline.had_passed_when_made() && !repeats()) {
      expire(wakeups);
      return true;
    }
    if (!deadline.is_never()) timers_ = &Reactor::get().timers();
    armed_.store(true, std::memory_order_relaxed);
    if (timers_ != nullptr) timers_->add(*this, deadline, options.window.count());
    return true;
  }

  bool disarm() noexcept override {
    const ScopedLock lock(arming_lock_);
    return detach() && !inert();
  }

  bool is_armed() const noexcept override { return armed_.load() && !inert(); }

 private:
  /// True if it was armed.
  bool detach() noexcept SPOOL_REQUIRES(arming_lock_) {
    if (timers_ != nullptr) std::exchange(timers_, nullptr)->remove(*this);
    return armed_.exchange(false, std::memory_order_relaxed);
  }

  Time expire(Wakeups& wakeups) noexcept override {
    const Section section(core().lock);
    const Time period = inert() ? 0 : period_;
    armed_.store(period > 0, std::memory_order_relaxed);
    if (!inert() && !(repeats() && has_queued())) queue_one(wakeups);
    return period;
  }

  void call(WaitResult /*result*/) override { function_(); }
  void destroy_function() noexcept override { function_.reset(); }
  bool repeats() const noexcept { return period_ > 0; }

  Callback<> function_;
  Lock arming_lock_{LockRank::arming};
  Timers* timers_ SPOOL_GUARDED_BY(arming_lock_) = nullptr;  // Set while this may be in there.
  // The reactor owns these while this is in timers_. Otherwise the arming lock guards them.
  std::atomic<bool> armed_{false};  // Atomic only for is_armed().
  Time period_ = 0;
};

}  // namespace
}  // namespace detail

void Timer::create(const Environment& environment, detail::Callback<> callback) {
  object_ = detail::CallbackObject::create<detail::TimerObject>(environment, std::move(callback));
}

bool Timer::arm(Timeout due, TimerOptions options) const {
  if (options.period.count() < 0 || options.window.count() < 0) {
    throw std::invalid_argument("spool: a timer's period and window cannot be negative");
  }
  return object_ &&
         static_cast<detail::TimerObject&>(use(object_)).arm(detail::Deadline(due), options);
}

bool Timer::disarm() const { return object_ && use(object_).disarm(); }

bool Timer::is_armed() const { return object_ && use(object_).is_armed(); }

}  // namespace spool
