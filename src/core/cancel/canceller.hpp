#pragma once

#include <string_view>

#include "core/cancel/cancel_state.hpp"

namespace spool::detail {

Cancellation cancelled_now(CancelReason reason, std::string_view message = {});

/// Cancels in two steps. add() sets flags and runs no user code; run() does the rest. So every
/// token of one cancellation is set before any callback can block the others.
class Canceller {
 public:
  Canceller() noexcept = default;
  Canceller(const Canceller&) = delete;
  Canceller& operator=(const Canceller&) = delete;
  ~Canceller();

  /// Sets the flag of `state` and of all that is linked below it. False if another canceller was
  /// first. `task` is the one that the state belongs to, if any.
  bool add(CancelState& state, const Cancellation& cancellation, const TaskHandle* task,
           Wakeups& wakeups) noexcept;
  bool add(CancelState& state, const Cancellation& cancellation,
           const TaskHandle* task = nullptr) noexcept {
    Wakeups wakeups;
    return add(state, cancellation, task, wakeups);
  }
  /// Takes over the work of one that has not begun to run.
  void take_over(Canceller& other) noexcept;
  bool empty() const noexcept { return first_ == nullptr; }

  /// Ends the waiting tasks, then runs the callbacks.
  void run() noexcept;
  /// The same, for a cancellation that another has caused. If many are already nested on this
  /// thread, the innermost takes over the work, so that a long chain does not fill the stack.
  void run_or_hand_over() noexcept;

  /// For a callback that is about to wait for tasks, which may need the remaining callbacks of the
  /// same cancellation in order to end: runs those now.
  static void finish_enclosing() noexcept;

 private:
  void append(CancelState& first, CancelState& last) noexcept;

  // A reference to each state that has more to be done, chained through CancelState::next_.
  CancelState* first_ = nullptr;
  CancelState* last_ = nullptr;
  // Members, so that a nested run() carries on where the outer one is.
  CancelState* next_to_detach_ = nullptr;
  CancelState* next_to_call_ = nullptr;
};

}  // namespace spool::detail
