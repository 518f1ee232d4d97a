#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include <spool/detail/task_base.hpp>

#include "core/dispatch/frame.hpp"
#include "core/sync/parker.hpp"
#include "core/task/task_driver.hpp"

namespace spool::detail {

class BlockingObserver;
class RunQueue;

/// A strand whose job a worker is inside. A worker that helps can be inside several.
struct HeldStrand {
  const void* strand;
  const RunQueue& backlog;  ///< Under its executor's lock.
  const HeldStrand* outer;
};

/// Hears when a task or thread begins to wait for a task, and of other changes that can leave a
/// task stuck.
class GraphWatcher : public Link {
 public:
  /// `dependent` is the composed task that has begun to await another, if that is the change.
  virtual void on_change(const TaskDriver* dependent, Wakeups& wakeups) noexcept
      SPOOL_REQUIRES(graph_lock) = 0;

 protected:
  ~GraphWatcher() = default;
};

/// Says, for a scope, that a thread is asleep until `task` ends, with no time-out. So no task that
/// the thread is inside can end before then, and no other task of its strand can start.
class WaitEdge : public Link {
 public:
  /// Throws DeadlockError if the edge would close a cycle.
  WaitEdge(const TaskBase& task, const BlockingObserver* its_worker, const HeldStrand* its_strands);
  WaitEdge(const WaitEdge&) = delete;
  WaitEdge& operator=(const WaitEdge&) = delete;
  ~WaitEdge();

  bool holds_up(const TaskBase& task) const noexcept SPOOL_REQUIRES(graph_lock);
  bool holds(const void* strand) const noexcept;

  const TaskBase& awaited;
  const Frame* const frames = Frame::innermost();  ///< They outlive the edge.
  /// The thread's innermost task, or null.
  const Frame* const waiter;
  const BlockingObserver* const worker;  ///< Null on any other thread.
  const HeldStrand* const strands;
  int thread_id = 0;
};

/// Who waits for whom, in the whole process: the edges of sleeping threads, and the dependencies of
/// composed tasks. An object of this class holds the one lock over them.
///
/// Its members are unchecked because they take the real lock in the name of `graph_lock`.
class SPOOL_SCOPED_CAPABILITY WaitGraph {
 public:
  WaitGraph() noexcept SPOOL_ACQUIRE(graph_lock) SPOOL_UNCHECKED_LOCKING;
  WaitGraph(const WaitGraph&) = delete;
  WaitGraph& operator=(const WaitGraph&) = delete;
  ~WaitGraph() SPOOL_RELEASE() SPOOL_UNCHECKED_LOCKING;

  List<WaitEdge>& edges() const noexcept;
  List<GraphWatcher>& watchers() const noexcept;
  void tell_watchers(const TaskDriver* dependent = nullptr) noexcept SPOOL_REQUIRES(graph_lock);
  /// Flushed when the lock is released.
  Wakeups& wakeups() noexcept { return wakeups_; }

  /// False, with nothing done, if `source` has settled.
  [[nodiscard]] bool add(Dependency& dependency, TaskBase& source, bool passive = false)
      SPOOL_REQUIRES(graph_lock);
  void remove(Dependency& dependency) noexcept SPOOL_REQUIRES(graph_lock);
  /// Throws DeadlockError if `source` cannot end before `dependent` does.
  void refuse_cycle(const TaskDriver& dependent, const TaskBase& source) const
      SPOOL_REQUIRES(graph_lock);

  /// Throws DeadlockError if the strand cannot come free before `dependent` ends.
  void refuse_strand(const TaskDriver& dependent, const void* strand) const
      SPOOL_REQUIRES(graph_lock);

  /// For the thread that has settled a task with dependents. Hold no lock.
  static void notify_dependents(TaskBase& source, const ExecutorCore* idle_on) noexcept;
  /// The short way for a link of a chain, which stays under the executor's lock. It takes over the
  /// dependents' share of a source that has succeeded. False, with nothing done, if the graph is
  /// locked, or unless the only dependent is a `then` that runs in the same executor.
  [[nodiscard]] static bool try_queue_next_link(TaskBase& source, Wakeups& wakeups,
                                                bool wake) noexcept SPOOL_REQUIRES(executor_lock)
      SPOOL_UNCHECKED_LOCKING;

  /// How many promises exist. While there are none, no search for them is needed.
  static inline std::atomic<int> promises{0};

 private:
  struct Shared;

  /// False only if `waiter` certainly does not wait for `task`. It takes a bounded time.
  bool may_wait_for(const TaskBase& waiter, const TaskBase& task) const noexcept
      SPOOL_REQUIRES(graph_lock);

  Shared& shared_;
  Wakeups wakeups_;
};

/// Follows the graph from a task, without recursion. It remembers its answers, so that many
/// questions together take time in proportion to the graph.
class GraphSearch {
 public:
  using IsStuck = std::function<bool(const TaskBase&)>;

  /// Asks whether all that a task waits for is stuck.
  GraphSearch(const WaitGraph& graph, IsStuck is_stuck) noexcept
      : graph_(graph), is_stuck_(std::move(is_stuck)) {}
  /// Asks whether a task cannot end before the thread of a new edge goes on.
  GraphSearch(const WaitGraph& graph, const WaitEdge& added) noexcept
      : graph_(graph), added_(&added) {}
  /// Asks whether a task cannot end before `target` does.
  GraphSearch(const WaitGraph& graph, const TaskBase& target) noexcept
      : graph_(graph), target_(&target) {}

  bool holds_for(const TaskBase& task) SPOOL_REQUIRES(graph_lock);
  /// After a yes: the message for a cycle that `waiter` would close by waiting for `task`.
  std::string describe_cycle(const std::string& waiter, const TaskBase& task) const;

 private:
  /// One thing that a task waits for. `edge` is null unless a thread is asleep for it.
  struct Hop {
    const TaskBase* to = nullptr;
    const WaitEdge* edge = nullptr;
    const Dependency* dependency = nullptr;
  };
  struct Answer {
    bool yes = false;
    Hop next{};
  };
  struct Visit {
    const TaskBase* task;
    std::vector<Hop> hops;  // Those that are yet to be looked at.
    bool needs_all;
  };

  bool is_goal(const TaskBase& task) const noexcept SPOOL_REQUIRES(graph_lock);
  void enter(const TaskBase& task) SPOOL_REQUIRES(graph_lock);

  const WaitGraph& graph_;
  const WaitEdge* const added_ = nullptr;
  const TaskBase* const target_ = nullptr;
  const IsStuck is_stuck_;
  std::unordered_map<const TaskBase*, Answer> answers_;
  std::vector<Visit> path_;
};

}  // namespace spool::detail
