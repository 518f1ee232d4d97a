#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "core/time/clock.hpp"

namespace spool::detail {

class ExecutorCore;
class TaskBase;
class ThreadState;

/// How long a wait lasts before it looks at anything that is slow to find out.
inline constexpr Time first_look_delay = 20'000'000;

/// The call that a thread is blocked in.
struct BlockingCall {
  const char* name = "a wait";  ///< For messages.
  bool closes = false;          ///< It is a destructor, a shutdown, or a close that cancels.
  bool drains = false;          ///< It waits for tasks that it does not cancel, and did not name.
  bool expects_loss = false;    ///< It is a close, or its caller throws after a GroupLoss.
};

/// What a wait is for, as far as it knows. The waiter keeps these alive.
struct Awaited {
  const TaskBase* task = nullptr;
  ExecutorCore* executor = nullptr;  ///< The wait is for some of its callbacks...
  bool idle = false;                 ///< ...or for all of its work.
  int thread_id = 0;                 ///< The wait is for a callback that runs there...
  bool post = false;                 ///< ...or for a function that was posted there.
};

/// Reports a wait that may never end, at most once. A wait that shows a symptom is woken every
/// `stall_after`, and is reported if two looks in a row find the same symptom and no progress. Any
/// other wait sleeps undisturbed.
///
/// It is defined in waiting/stall_watch.cpp, since it must know about executors.
class StallWatch {
 public:
  explicit StallWatch(BlockingCall its_call) noexcept : call(its_call) {}

  /// Before each sleep. Returns when to wake at the latest, or nothing if it has run user code.
  std::optional<Time> look(ThreadState& thread, bool timed) noexcept;

  /// For a close, which waits in rounds since members may add others.
  void begin_round() noexcept { rounds_ = std::min(rounds_ + 1, many_rounds); }

  const Awaited& awaited() const noexcept { return awaited_; }
  void set_awaited(Awaited awaited) noexcept {
    awaited_ = awaited;
    history_.reset();
  }

  const BlockingCall call;

 private:
  /// More than a clean-up in several stages takes, so the members are probably in a loop.
  static constexpr int many_rounds = 10;

  class Diagnosis;
  /// What the last look found.
  struct History {
    /// For each symptom that it found, a number that changes with any progress.
    std::array<std::optional<std::uint64_t>, 8> marks{};
    int looks = 0;
    Time began = now();
    bool rested = false;  // No worker of the awaited executor was busy.
    /// The id and CPU time of each worker that was in a job, and in no wait of spool.
    std::vector<std::pair<int, Time>> cpu_times{};
    int least_left = std::numeric_limits<int>::max();  // Of the awaited executor's work.
  };

  bool is_at_risk(const ThreadState& thread, bool timed) const noexcept;

  Awaited awaited_;
  std::optional<History> history_;
  Time next_look_ = 0;
  int rounds_ = 0;
  int late_looks_ = 0;  // Since many_rounds.
  bool reported_ = false;
};

}  // namespace spool::detail
