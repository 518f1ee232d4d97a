#pragma once

#include "core/dispatch/blocker.hpp"
#include "core/task/wait_graph.hpp"

namespace spool::detail {

/// Lets a destructor's wait run those of its thread's steps that it cannot end without. Any other
/// step might use the object that is half destroyed.
class NeededSteps final : Blocker::StepSource, GraphWatcher {
 public:
  /// What the wait is for. One is set.
  struct Goal {
    const TaskBase* task = nullptr;
    const void* callback = nullptr;  ///< The subject of the frames that must return.
  };

  NeededSteps(Blocker& blocker, Goal goal) noexcept : StepSource(blocker), goal_(goal) {}
  ~NeededSteps();

 private:
  bool run_steps() noexcept override;
  void on_change(const TaskDriver* dependent, Wakeups& wakeups) noexcept override
      SPOOL_REQUIRES(graph_lock);
  std::vector<const TaskBase*> find_steps() noexcept;

  const Goal goal_;
  bool watching_ = false;
};

}  // namespace spool::detail
