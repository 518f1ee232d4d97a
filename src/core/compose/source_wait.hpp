#pragma once

#include <optional>

#include "core/callback/arming.hpp"
#include "core/compose/driver.hpp"

namespace spool::detail {

/// A coroutine's `delay` or `until`. Each arming has one hold on the driver, which its winner
/// drops.
class Driver::SourceWait final : public Arming {
 public:
  explicit SourceWait(Driver& driver) noexcept : driver_(driver) {}

  /// Empty if cancellation won.
  std::optional<WaitResult> result;
  /// The task of an until(task), which the awaiter keeps alive.
  TaskBase* chain = nullptr;
  Deadline chain_deadline;
  /// The task of the last until(task) that a cancellation cut short.
  TaskPin left;

 private:
  bool fire(WaitResult fired, Wakeups& wakeups) noexcept override {
    if (!try_disarm()) return false;
    result = fired;
    // No user code may run here, so a step for a dispatcher is sent on by a worker.
    if (driver_.holds_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      const Section section(driver_.step_executor().lock);
      driver_.enqueue(wakeups, true);
    }
    return true;
  }

  Driver& driver_;
};

}  // namespace spool::detail
