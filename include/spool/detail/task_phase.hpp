#pragma once

#include <atomic>
#include <cstdint>

#include <spool/detail/annotations.hpp>
#include <spool/enums.hpp>

namespace spool::detail {

/// In annotations, this stands for the lock of whichever executor the data belongs to. No thread
/// holds two of those at once.
struct SPOOL_CAPABILITY ExecutorLock {};
extern ExecutorLock executor_lock;

/// Where a task is in its life. Only these transitions change it, under its executor's lock, and
/// each tells the caller what to do next. Any thread may read state().
///
///     fresh -> waiting -> running -> succeeded, failed or cancelled
///       |         |          |                 ^
///       +---------+----------+--> claimed -----+
///
/// A task that waits for something other than a worker, such as a promise or a continuation, is
/// dormant in place of waiting. It takes no room in the queue.
///
/// A worker ends the task that it runs. Any other thread must first claim the task, and only one
/// claim succeeds. So a task ends exactly once.
class TaskPhase {
 public:
  enum class Accept { enqueue, end_as_cancelled };
  enum class Start { was_waiting, was_dormant, was_running, too_late };
  enum class Claim { was_waiting, was_dormant, was_running, refused };

  /// The executor takes the task on. One that is cancelled already is claimed for the caller.
  [[nodiscard]] Accept accept(bool cancelled, bool is_dormant = false) noexcept
      SPOOL_REQUIRES(executor_lock);
  [[nodiscard]] Start start() noexcept SPOOL_REQUIRES(executor_lock);
  /// Makes the caller the one to end the task. A task that a worker is running cannot be claimed.
  [[nodiscard]] Claim claim(bool even_if_running) noexcept SPOOL_REQUIRES(executor_lock);
  /// Whoever sees the outcome in state() also sees the result or the exception.
  void end(TaskState outcome) noexcept SPOOL_REQUIRES(executor_lock);

  bool is_unstarted() const noexcept SPOOL_REQUIRES(executor_lock) {
    return read() == waiting || read() == dormant;
  }
  /// True too once it has ended.
  bool is_claimed() const noexcept SPOOL_REQUIRES(executor_lock) {
    return (read() & claimed) != 0 || has_ended();
  }
  /// What users see. A claim does not show until the task ends.
  TaskState state() const noexcept {
    return TaskState{word_.load(std::memory_order_acquire) & state_bits};
  }
  bool has_ended() const noexcept { return state() > TaskState::running; }

 private:
  // The low bits are a TaskState.
  enum : std::uint8_t {
    waiting = 0,
    running = 1,
    state_bits = 7,
    fresh = 8,
    claimed = 16,
    dormant = 32
  };

  std::uint8_t read() const noexcept { return word_.load(std::memory_order_relaxed); }
  void write(int word) noexcept {
    word_.store(static_cast<std::uint8_t>(word), std::memory_order_release);
  }

  std::atomic<std::uint8_t> word_{fresh};
};

}  // namespace spool::detail
