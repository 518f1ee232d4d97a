#pragma once

#include "core/executor/executor_core.hpp"

namespace spool::detail {

/// A strand's own queue of steps and posted functions.
///
/// While that is not empty, the strand is either in its executor's run queue or on a worker, and
/// holds a reference to itself. It runs one job and goes to the back, so it takes turns with
/// others.
class StrandState final : public Counted, Runnable {
 public:
  explicit StrandState(Ref<ExecutorCore> its_executor) noexcept
      : executor(std::move(its_executor)) {}

  /// Throws QueueFull or ShutDown.
  void post(Callback<>&& function, Lane its_lane);
  /// Unless `wake`, the caller is a worker that is about to look at the run queue.
  void push(Runnable& step, Lane its_lane, Wakeups& wakeups, bool wake) noexcept
      SPOOL_REQUIRES(executor_lock);
  void remove(Runnable& step) noexcept SPOOL_REQUIRES(executor_lock);
  /// Runs its next job, for a worker that waits for a later one. False if it is on a worker.
  bool run_if_queued(Worker& worker, Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  /// Until it is next empty, it runs at no lower priority than this.
  void raise_to(Lane least) noexcept SPOOL_REQUIRES(executor_lock);

  const Ref<ExecutorCore> executor;

 private:
  enum class State : std::uint8_t { idle, queued, running };

  void activate(Lane least, Wakeups& wakeups, bool wake) noexcept SPOOL_REQUIRES(executor_lock);
  void run(Worker& worker, Section& section) noexcept override SPOOL_REQUIRES(executor_lock);
  void drop_post(Callback<>& function, Section& section) noexcept SPOOL_REQUIRES(executor_lock);

  State state_ SPOOL_GUARDED_BY(executor_lock) = State::idle;
  RunQueue jobs_ SPOOL_GUARDED_BY(executor_lock);  // All in its lowest lane.
};

}  // namespace spool::detail
