#pragma once

#include <atomic>
#include <cstdint>

#include "core/dispatch/blocker.hpp"
#include "core/executor/section.hpp"
#include "core/task/wait_graph.hpp"

// A worker that waits for a task helps: it runs the queued jobs that the task needs, and no others.
// So such a wait never depends on a spare thread.

namespace spool::detail {

class Worker;

/// Runs whatever `task` needs that is in the worker's own queue, until none is left. A when_any may
/// end without any given input, and a task with a time-out without its source or the jobs ahead on
/// its strand. To run those could hold the worker up for good, so it is only a `last_resort`.
void help(Worker& worker, TaskBase& task, bool last_resort) noexcept;

/// An executor's workers that are asleep until a composed task ends. Its next step may be queued
/// later, when a slot is free but no thread is left to take it. They are then called, one after
/// the other, to look for work of their own.
class Helpers final : GraphWatcher {
 public:
  explicit Helpers(ExecutorCore& core) noexcept : core_(core) {}

  /// Waits for `settled`, which is the task's signal. Throws DeadlockError.
  void wait(Worker& worker, TaskBase& task, const Ref<Signal>& settled, Blocker& blocker);

  bool empty() const noexcept SPOOL_REQUIRES(executor_lock) { return helpers_.empty(); }
  /// A step has been queued, so all must look again.
  void note_step(Wakeups& wakeups) noexcept SPOOL_REQUIRES(executor_lock) {
    ++version_;
    call_one(wakeups);
  }
  /// Call it whenever a slot may have been left with no thread.
  void call_one(Wakeups& wakeups) noexcept SPOOL_REQUIRES(executor_lock);
  /// Whether some helper may yet run what is queued.
  bool may_find_work() const noexcept SPOOL_REQUIRES(executor_lock);

 private:
  class Helper : public Link {
   public:
    Helper(Helpers& all, Parker& its_parker) noexcept;
    Helper(const Helper&) = delete;
    Helper& operator=(const Helper&) = delete;
    ~Helper();
    /// For one that was called. False if the slot has been taken meanwhile.
    bool begin_look() noexcept;
    void end_look() noexcept;

    Parker& parker;
    std::atomic<bool> called{false};  // Written under the executor's lock.
    std::uint64_t version_seen SPOOL_GUARDED_BY(executor_lock) = 0;

   private:
    Helpers& all_;
  };

  void on_change(const TaskDriver* dependent, Wakeups& wakeups) noexcept override
      SPOOL_REQUIRES(graph_lock);
  Helper* next_to_call() const noexcept SPOOL_REQUIRES(executor_lock);

  ExecutorCore& core_;
  List<Helper> helpers_ SPOOL_GUARDED_BY(executor_lock);  // The longest uncalled first.
  std::uint64_t version_ SPOOL_GUARDED_BY(executor_lock) = 1;
};

}  // namespace spool::detail
