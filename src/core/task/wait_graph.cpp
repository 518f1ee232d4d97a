#include "core/task/wait_graph.hpp"

#include <string>
#include <vector>

#include "core/base/per_process.hpp"
#include "core/dispatch/thread_state.hpp"
#include "core/task/task_extras.hpp"

namespace spool::detail {
namespace {

struct WaitGraph {
  Lock lock;
  List<WaitEdge> edges SPOOL_GUARDED_BY(lock);
};

struct Party {
  std::string task;
  int thread_id;
};

bool is_task_body(const Frame& frame) noexcept {
  return frame.kind == Frame::Kind::task && frame.subject != nullptr;
}

/// Whether `task` cannot end before the new edge's thread goes on. If so, `chain` gets the tasks
/// that show it, last first.
bool leads_back(const TaskBase& task, const WaitEdge& added, const List<WaitEdge>& edges,
                std::vector<Party>& chain) {
  const WaitEdge* edge = added.holds_up(task) ? &added : edges.front();
  while (edge != nullptr && edge != &added &&
         !(edge->holds_up(task) && leads_back(edge->awaited, added, edges, chain))) {
    edge = List<WaitEdge>::after(*edge);
  }
  if (edge == nullptr) return false;
  // The tasks that run inside `task`'s waits, on its thread, are parties too.
  for (const Frame* frame = edge->waiter;; frame = Frame::find(is_task_body, frame->outer)) {
    chain.push_back({name_of(*static_cast<const TaskBase*>(frame->subject)), edge->thread_id});
    if (frame->subject == &task) return true;
  }
}

std::string describe_cycle(const Party& waiter, const std::vector<Party>& chain) {
  const auto describe = [](const Party& party) {
    return describe_task(party.task) + " on " + describe_thread(party.thread_id);
  };
  std::string text = "spool: deadlock: " + describe(waiter) + " waits for ";
  for (auto party = chain.rbegin(); party != chain.rend(); ++party) {
    text += (party == chain.rbegin() ? "" : ", which waits for ") + describe(*party);
  }
  return text +
         ", which cannot end before that wait does; give one of the waits a time-out, or "
         "go on in a reply instead of waiting";
}

}  // namespace

WaitEdge::WaitEdge(const TaskBase& task) : awaited(task), waiter(Frame::find(is_task_body)) {
  if (waiter == nullptr) return;
  thread_id = ThreadState::current().id;
  auto& graph = per_process<WaitGraph>();
  std::vector<Party> chain;
  {
    const ScopedLock lock(graph.lock);
    if (!leads_back(awaited, *this, graph.edges, chain)) {
      graph.edges.push_back(*this);
      return;
    }
  }
  const Party self{name_of(*static_cast<const TaskBase*>(waiter->subject)), thread_id};
  throw DeadlockError(describe_cycle(self, chain));
}

WaitEdge::~WaitEdge() {
  if (waiter == nullptr) return;
  auto& graph = per_process<WaitGraph>();
  const ScopedLock lock(graph.lock);
  graph.edges.remove(*this);
}

bool WaitEdge::holds_up(const TaskBase& task) const noexcept {
  const auto is_its_body = [&](const Frame& frame) {
    return frame.kind == Frame::Kind::task && frame.subject == &task;
  };
  return Frame::find(is_its_body, waiter) != nullptr;
}

}  // namespace spool::detail
