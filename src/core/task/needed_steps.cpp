#include "core/task/needed_steps.hpp"

#include <unordered_set>

namespace spool::detail {

NeededSteps::~NeededSteps() {
  if (watching_) WaitGraph().watchers().remove(*this);
}

bool NeededSteps::run_steps() noexcept {
  bool ran = false;
  for (const TaskBase* task : find_steps()) ran |= blocker_.thread().run_step_of(task);
  return ran;
}

void NeededSteps::on_change(const TaskDriver* /*dependent*/, Wakeups& wakeups) noexcept {
  blocker_.thread().parker.notify(wakeups);
}

std::vector<const TaskBase*> NeededSteps::find_steps() noexcept {
  std::vector<const TaskBase*> found;
  std::vector<const TaskBase*> pending;
  std::unordered_set<const TaskBase*> seen;
  const auto reach = [&](const TaskBase* task) {
    if (task != nullptr && seen.insert(task).second) pending.push_back(task);
  };
  const auto is_callback = [&](const Frame& frame) { return frame.subject == goal_.callback; };

  const WaitGraph graph;
  if (!std::exchange(watching_, true)) graph.watchers().push_back(*this);
  reach(goal_.task);
  for (const WaitEdge& edge : graph.edges()) {
    if (goal_.callback != nullptr && Frame::find(is_callback, edge.frames) != nullptr) {
      reach(&edge.awaited);
    }
  }
  while (!pending.empty()) {
    const TaskBase& task = *pending.back();
    pending.pop_back();
    for (const WaitEdge& edge : graph.edges()) {
      if (edge.holds_up(task)) reach(&edge.awaited);
    }
    const TaskDriver* driver = TaskDriver::of(task);
    if (driver == nullptr) continue;
    if (driver->mailed_to.load() == blocker_.thread().id) found.push_back(&task);
    for (const Dependency& dependency : driver->sources) reach(dependency.source);
  }
  return found;
}

}  // namespace spool::detail
