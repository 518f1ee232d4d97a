#pragma once

#include <spool/detail/ref.hpp>
#include <spool/timeout.hpp>

namespace spool {

namespace detail {
class Signal;
}

/// A count to block on or to arm a Wait on, with no descriptor behind it. Waiters are served in
/// order, but a thread goes to the back of the queue when it runs a reply. A copyable handle that
/// any thread may use.
class Semaphore {
 public:
  Semaphore() : Semaphore(0) {}
  /// Throws std::invalid_argument if `count` is negative.
  explicit Semaphore(int count);
  // Moving copies, so that a semaphore is never empty.
  Semaphore(const Semaphore&) noexcept = default;
  Semaphore& operator=(const Semaphore&) noexcept = default;

  /// Never blocks and runs no user code. Throws std::invalid_argument if `count` is negative, and
  /// std::overflow_error if the total would not fit an int.
  void release(int count = 1) const;
  /// Takes one if there is one.
  [[nodiscard]] bool try_acquire() const;
  /// Blocks until it can take one. False on time-out.
  bool wait(Timeout timeout = Timeout::never()) const;

 private:
  friend struct detail::Access;
  detail::Ref<detail::Signal> state_;
};

}  // namespace spool
