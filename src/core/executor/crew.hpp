#pragma once

#include <functional>
#include <list>
#include <string>
#include <vector>

#include "core/dispatch/thread_state.hpp"
#include "core/sync/section.hpp"
#include "core/sync/spin.hpp"
#include "os/thread.hpp"

namespace spool::detail {

/// One thread of an executor. Its Link is in the crew's list of resting workers.
struct alignas(64) Worker : Link {
  Worker(ExecutorCore& its_core, bool is_spare) noexcept : core(its_core), spare(is_spare) {}

  ExecutorCore& core;
  const bool spare;
  int blocking_depth = 0;  // Only its own thread uses this.

  // Guarded by the executor's lock.
  ThreadState* state = nullptr;
  os::Thread thread;
  std::vector<TaskBase*> tasks;  // Those that it is running, one inside the other.
  int running = 0;               // Its part of the executor's count.
  const ThreadState* awaited_canceller = nullptr;
  bool summoned = true;
  bool may_retire = false;  // It rests with a time-out.
};

/// An executor's threads: which are busy, which rest, whom to wake, and when to add a spare.
/// The executor's lock guards it.
///
/// Invariant: if there is work and a slot is free, some worker is summoned, or is between two jobs,
/// or no thread is left to take the slot. Whoever adds work, takes some or frees a slot restores it
/// by calling summon().
class Crew {
 public:
  Crew(int slots, int max_spares) noexcept : slots_(slots), max_spares_(max_spares) {}

  int slots() const noexcept { return slots_; }
  int blocked() const noexcept { return blocked_; }
  bool has_free_slot() const noexcept { return busy_ < slots_; }
  /// How many more jobs could start now.
  int free_slots() const noexcept;
  const std::list<Worker>& workers() const noexcept { return workers_; }

  /// Starts a thread, which counts as summoned. Throws std::system_error.
  void hire(ExecutorCore& core, const std::string& name, std::function<void(Worker&)> body);
  /// The first thing that a new or woken worker does.
  void arrive(Worker& worker) noexcept;

  void begin_job() noexcept { ++busy_; }
  void end_job() noexcept { --busy_; }
  /// A busy worker gives up its slot. True if a spare should be hired to take it.
  bool block() noexcept;
  /// It takes a slot again, even if that is one too many.
  void unblock(Wakeups& wakeups) noexcept;

  /// For when there is work. Wakes a worker unless enough are on their way. Each that finds more
  /// work than it can take calls this again.
  void summon(Wakeups& wakeups) noexcept {
    if (!resting_.empty() && summoned_ < most_summoned_ && busy_ + summoned_ < slots_) {
      summon_last(wakeups);
    }
  }
  void wake_all(Wakeups& wakeups) noexcept;

  /// For a worker that has emptied the queue after `streak` jobs in a row. If they were a stream,
  /// it keeps away for a moment, as if summoned, so that the submitter fills the queue out of its
  /// own cache and wakes nobody. Otherwise it returns false at once.
  bool linger(std::uint64_t streak, Section& section) noexcept;
  /// Waits, outside the lock, for a summons or any other notice. False if the worker is a spare
  /// that is no longer needed; it has then been deleted.
  bool rest(Worker& worker, Section& section) noexcept;

  /// For joining.
  std::vector<os::Thread> take_threads();

 private:
  void summon_last(Wakeups& wakeups) noexcept;
  int surplus() const noexcept { return static_cast<int>(workers_.size()) - blocked_ - slots_; }
  bool could_retire(const Worker& worker) const noexcept;

  int busy_ = 0;  // In a job and not blocked.
  int summoned_ = 0;
  const int slots_;
  const int most_summoned_ = std::max(1, spinning_cpus.load() / 2);
  List<Worker> resting_;  // The last is the likeliest to be still spinning.

  int blocked_ = 0;
  const int max_spares_;
  std::list<Worker> workers_;
  os::Thread last_retired_;
};

}  // namespace spool::detail
