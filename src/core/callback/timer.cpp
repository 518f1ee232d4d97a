#include <mutex>
#include <stdexcept>

#include <spool/timer.hpp>

#include "core/access.hpp"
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
    const std::scoped_lock lock(arming_lock_);
    detach();
    if (inert()) return false;
    period_ = options.period.count();
    if (deadline.had_passed_when_made() && !repeats()) {
      expire(wakeups);
      return true;
    }
    if (!deadline.is_never()) timers_ = &Reactor::get().timers();
    armed_ = true;
    if (timers_ != nullptr) timers_->add(*this, deadline, options.window.count());
    return true;
  }

  bool disarm() noexcept override {
    const std::scoped_lock lock(arming_lock_);
    return detach() && !inert();
  }

 private:
  /// True if it was armed.
  bool detach() noexcept {
    if (timers_ != nullptr) std::exchange(timers_, nullptr)->remove(*this);
    return std::exchange(armed_, false);
  }

  Time expire(Wakeups& wakeups) noexcept override {
    const std::scoped_lock lock(executor_lock());
    if (!inert() && !(repeats() && has_queued())) queue_one(wakeups);
    const Time period = inert() ? 0 : period_;
    armed_ = period > 0;
    return period;
  }

  void call(WaitResult /*result*/) override { function_(); }
  void destroy_function() noexcept override { function_.reset(); }
  bool repeats() const noexcept { return period_ > 0; }

  Callback<> function_;
  Lock arming_lock_;
  Timers* timers_ = nullptr;  // Set while this may be in there. Guarded by the arming lock.
  bool armed_ = false;  // The reactor's while this is in timers_, and otherwise under that lock.
  Time period_ = 0;     // Likewise.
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

}  // namespace spool
