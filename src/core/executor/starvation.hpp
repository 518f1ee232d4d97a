#pragma once

#include <cstdint>
#include <optional>

#include "core/executor/section.hpp"
#include "core/reactor/timers.hpp"

namespace spool::detail {

class ExecutorCore;

/// Reports an executor that has queued work while all its threads are blocked. They may be blocked
/// outside spool, so the reactor keeps the time, and the deadline thread calls the handler.
class StarvationWatch final : Timed {
 public:
  explicit StarvationWatch(ExecutorCore& core) noexcept : core_(core) {}
  StarvationWatch(const StarvationWatch&) = delete;
  StarvationWatch& operator=(const StarvationWatch&) = delete;

  /// For the last worker to block. It may leave the lock for a moment.
  void start(Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  /// Before the executor is deleted. Hold no lock.
  void stop() noexcept;

 private:
  Time expire(Wakeups& wakeups) noexcept override;
  void report() noexcept;

  ExecutorCore& core_;
  Timers* timers_ = nullptr;  // Written by the worker that sets `armed_`.
  bool armed_ SPOOL_GUARDED_BY(executor_lock) = false;
  Time retry_at_ SPOOL_GUARDED_BY(executor_lock) = 0;
  /// How many jobs had begun when it last saw, and last reported, work that no thread could take.
  std::optional<std::uint32_t> seen_at_ SPOOL_GUARDED_BY(executor_lock);
  std::optional<std::uint32_t> reported_at_ SPOOL_GUARDED_BY(executor_lock);
};

}  // namespace spool::detail
