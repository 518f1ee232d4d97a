#include <spool/wait.hpp>

#include "core/base/access.hpp"
#include "core/callback/arming.hpp"
#include "core/callback/callback_object.hpp"

namespace spool {
namespace detail {
namespace {

class WaitObject final : public CallbackObject, Arming {
 public:
  WaitObject(const Environment& environment, Callback<WaitResult> function)
      : CallbackObject(environment, Overlap::never), function_(std::move(function)) {}

  bool arm(WaitSource source, const Deadline& deadline) {
    WaitSource previous;
    WaitSource refused;
    Wakeups wakeups;
    const ScopedLock lock(arming_lock_);
    try_disarm();
    previous = detach();
    if (inert()) return false;
    if (next_firing_.empty()) next_firing_.emplace_back();
    next_firing_.front().signal = source.consumable();
    try {
      attach(std::move(source), deadline, wakeups);
    } catch (...) {
      try_disarm();
      refused = detach();
      throw;
    }
    return true;
  }

  bool disarm() noexcept override {
    WaitSource previous;
    const ScopedLock lock(arming_lock_);
    const bool stopped = try_disarm();
    previous = detach();
    return stopped && !inert();
  }

  bool is_armed() const noexcept override { return Arming::is_armed() && !inert(); }

 private:
  bool fire(WaitResult result, Wakeups& wakeups) noexcept override {
    const Section section(core().lock);
    if (inert() || !try_disarm()) return false;
    next_firing_.front().result = result;
    queue_one(wakeups, &next_firing_);
    return true;
  }

  void call(WaitResult result) override {
    {
      WaitSource finished;
      const ScopedLock lock(arming_lock_);
      if (!Arming::is_armed()) finished = detach();
    }
    function_(result);
  }
  void destroy_function() noexcept override { function_.reset(); }

  Callback<WaitResult> function_;
  Firings next_firing_;  // The winner's while armed, and otherwise under the arming lock.
  Lock arming_lock_{LockRank::arming};
};

template <class Source>
bool arm_wait(const Ref<CallbackObject>& object, const Source& source, Timeout timeout) {
  WaitSource watched = WaitSource::of(source);
  return object && static_cast<WaitObject&>(use(object)).arm(std::move(watched), Deadline(timeout));
}

}  // namespace
}  // namespace detail

void Wait::create(const Environment& environment, detail::Callback<WaitResult> callback) {
  object_ = detail::CallbackObject::create<detail::WaitObject>(environment, std::move(callback));
}

bool Wait::arm(const Event& event, Timeout timeout) const {
  return detail::arm_wait(object_, event, timeout);
}

bool Wait::arm(const Semaphore& semaphore, Timeout timeout) const {
  return detail::arm_wait(object_, semaphore, timeout);
}

bool Wait::arm(const CancelToken& token, Timeout timeout) const {
  return detail::arm_wait(object_, token, timeout);
}

bool Wait::arm(const detail::TaskHandle& task, Timeout timeout) const {
  return detail::arm_wait(object_, task, timeout);
}

bool Wait::arm(detail::SystemSource source, Timeout timeout) const {
  // The system may refuse to open the source, which must leave the wait disarmed.
  using Kind = detail::SystemSource::Kind;
  if (os::has_handles || source.kind == Kind::process_exit || source.kind == Kind::handle) disarm();
  return detail::arm_wait(object_, source, timeout);
}

bool Wait::disarm() const { return object_ && use(object_).disarm(); }

bool Wait::is_armed() const { return object_ && use(object_).is_armed(); }

}  // namespace spool
