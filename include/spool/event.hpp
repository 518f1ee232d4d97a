#pragma once

#include <spool/detail/ref.hpp>
#include <spool/timeout.hpp>

namespace spool {

namespace detail {
class Signal;
}

/// A flag to block on or to arm a Wait on, with no descriptor behind it. A copyable handle that any
/// thread may use. A thread that it lets through sees what the setter wrote before.
class Event {
 public:
  enum class Reset {
    manual,    ///< Stays set, and lets every waiter through, until reset().
    automatic  ///< Each set() lets one waiter through: the one that has waited longest.
  };

  Event() : Event(Reset::manual) {}
  explicit Event(Reset reset, bool initially_set = false);
  // Moving copies, so that an event is never empty.
  Event(const Event&) noexcept = default;
  Event& operator=(const Event&) noexcept = default;

  /// Never blocks and runs no user code. Setting an event that is set does nothing.
  void set() const;
  void reset() const;
  /// Consumes nothing.
  bool is_set() const;
  /// Blocks until set, and resets an automatic event. False on time-out.
  bool wait(Timeout timeout = Timeout::never()) const;

 private:
  friend struct detail::Access;
  detail::Ref<detail::Signal> state_;
};

}  // namespace spool
