#pragma once

#include <utility>

#include <spool/detail/callback.hpp>
#include <spool/detail/callback_handle.hpp>
#include <spool/environment.hpp>
#include <spool/timeout.hpp>

namespace spool {

/// Both take any duration that is not negative.
struct TimerOptions {
  /// Repeats on a grid that starts at the first due time. Missed ticks merge into one. 0 is once.
  detail::Nanoseconds period{};
  /// How long it may wait to share a wake-up with later timers. With none, it fires when due.
  detail::Nanoseconds window{};
};

/// Calls back on a worker when a time comes, never early. The callbacks never overlap.
/// It also has wait_callbacks(), close() and a safe destructor: see detail/callback_handle.hpp.
class Timer : public detail::CallbackHandle {
 public:
  Timer() noexcept = default;
  template <detail::CallableWith F>
  Timer(const Environment& environment, F&& callback) {
    create(environment, std::forward<F>(callback));
  }
  /// On Executor::shared().
  template <detail::CallableWith F>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a Timer is not callable
  explicit Timer(F&& callback) : Timer(Environment{}, std::forward<F>(callback)) {}

  /// Replaces any earlier arming. False if the handle is inert.
  bool arm(Timeout due, TimerOptions options = {}) const;

  /// True if this stopped an arming. Callbacks that are already queued still run.
  bool disarm() const;
  /// Whether disarm() would stop an arming now.
  bool is_armed() const;

 private:
  void create(const Environment& environment, detail::Callback<> callback);
};

}  // namespace spool
