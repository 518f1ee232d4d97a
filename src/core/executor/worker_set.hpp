#pragma once

#include <algorithm>
#include <exception>
#include <list>
#include <vector>

#include "base/assert.hpp"
#include "core/executor/section.hpp"
#include "core/executor/worker.hpp"
#include "core/sync/spin.hpp"
#include "os/thread.hpp"

namespace spool::detail {

/// An executor's threads: which are busy, which are idle, whom to wake, and when to add a spare.
/// A slot is the right to run a job. There are as many as the executor's `workers` option says.
///
/// Invariant: if there is work and a slot is free, then some worker is waking or is between two
/// jobs, or no thread is left to take the slot. Whoever adds work, takes some or frees a slot
/// restores it by calling wake_one().
class WorkerSet {
 public:
  WorkerSet(int slots, int max_spares) noexcept : slots_(slots), max_spares_(max_spares) {}

  int blocked() const noexcept { return blocked_; }
  bool none_busy() const noexcept { return busy_ == 0; }
  bool all_blocked() const noexcept { return blocked_ == size(); }
  bool has_free_slot() const noexcept { return busy_ < slots_; }
  bool exceeds_slots() const noexcept { return busy_ > slots_; }
  /// Whether a slot is free, and every thread is busy or blocked.
  bool lacks_thread() const noexcept { return has_free_slot() && busy_ + blocked_ == size(); }
  /// Wraps.
  std::uint32_t jobs_begun() const noexcept { return jobs_begun_; }
  /// How many more jobs could start now.
  int free_slots() const noexcept;
  const std::list<Worker>& all() const noexcept { return workers_; }

  /// Starts a thread, outside the lock. Returns why it could not, or null.
  std::exception_ptr add(ExecutorCore& core, Section& section) SPOOL_REQUIRES(executor_lock);
  /// The first thing that a new or woken worker does, and the last before its thread ends.
  void arrive(Worker& worker) noexcept SPOOL_REQUIRES(executor_lock);
  void leave() noexcept { --live_threads_; }
  bool all_have_left() const noexcept { return live_threads_ == 0; }

  void begin_job() noexcept {
    ++busy_;
    ++jobs_begun_;
  }
  void end_job() noexcept {
    SPOOL_ASSERT(busy_ > 0);
    --busy_;
  }
  /// A busy worker gives up its slot. True if a spare should be added to take it.
  bool block() noexcept;
  /// It takes a slot again, even if that is one too many.
  void unblock(Wakeups& wakeups) noexcept SPOOL_REQUIRES(executor_lock);

  /// For when there is work. Wakes a worker unless enough are on their way. Each that finds more
  /// work than it can take calls this again.
  void wake_one(Wakeups& wakeups) noexcept SPOOL_REQUIRES(executor_lock) {
    if (!idle_.empty() && waking_ < most_waking_ && busy_ + waking_ < slots_) wake_last(wakeups);
  }
  void wake_all(Wakeups& wakeups) noexcept SPOOL_REQUIRES(executor_lock);

  /// For a worker that has emptied the queue after `streak` jobs in a row. If jobs are streaming
  /// in, it stays off the lock for a moment and counts as waking. The submitter then fills the
  /// queue out of its own cache, and wakes nobody. Otherwise it returns false at once.
  bool back_off(std::uint64_t streak, Section& section) noexcept;
  /// Waits, outside the lock, to be woken for work or for anything else. False if the worker is a
  /// spare that is no longer needed; it has then been deleted.
  bool wait_for_work(Worker& worker, Section& section) noexcept SPOOL_REQUIRES(executor_lock);

  /// For joining.
  std::vector<os::Thread> take_threads() SPOOL_REQUIRES(executor_lock);

 private:
  int size() const noexcept { return static_cast<int>(workers_.size()); }
  int surplus() const noexcept { return size() - blocked_ - slots_; }
  void wake_last(Wakeups& wakeups) noexcept SPOOL_REQUIRES(executor_lock);
  bool could_retire(const Worker& worker) const noexcept SPOOL_REQUIRES(executor_lock);
  void erase(const Worker& worker) noexcept;

  int busy_ = 0;  // In a job and not blocked.
  int waking_ = 0;
  std::uint32_t jobs_begun_ = 0;
  const int slots_;
  const int most_waking_ = std::max(1, spinning_cpus.load() / 2);
  List<Worker> idle_;  // The last is the likeliest to be still spinning.

  int blocked_ = 0;
  int live_threads_ = 0;
  const int max_spares_;
  std::list<Worker> workers_;
  os::Thread last_retired_;  // The next spare to retire joins it.
};

}  // namespace spool::detail
