#pragma once

#include <spool/detail/ref.hpp>
#include <spool/enums.hpp>

namespace spool::detail {

class CallbackObject;

/// What Wait, Timer and Work have in common. Any thread may make these calls, the callback too.
/// A handle is inert, and its calls do nothing, if it is default-made or moved from, once it or its
/// group is closed, and once its executor is shut down.
class CallbackHandle {
 public:
  /// Blocks until the queued and running callbacks have returned, the caller's own aside.
  /// Pending::cancel drops the queued ones first. It never waits for a signal, and does not disarm.
  void wait_callbacks(Pending pending = Pending::run) const;

  /// Disarms for good and drops the queued callbacks. It does not wait for a running one.
  void close() const;

 protected:
  CallbackHandle() noexcept = default;
  CallbackHandle(CallbackHandle&&) noexcept = default;
  CallbackHandle& operator=(CallbackHandle&& other) noexcept;
  /// Closes, then waits for callbacks that are running on other threads. It runs no replies.
  ~CallbackHandle() { destroy_object(); }

  Ref<CallbackObject> object_;

 private:
  void destroy_object() const noexcept;
};

}  // namespace spool::detail
