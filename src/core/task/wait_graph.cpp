#include "core/task/wait_graph.hpp"

#include <array>

#include "core/base/per_process.hpp"
#include "core/dispatch/thread_state.hpp"
#include "core/task/task_extras.hpp"
#include "core/trace/trace.hpp"

namespace spool::detail {
namespace {

bool is_task_body(const Frame& frame) noexcept {
  return frame.kind == Frame::Kind::task && frame.subject != nullptr;
}

std::string describe_party(const TaskBase& task, const WaitEdge* edge) {
  return describe_task(name_of(task)) +
         (edge != nullptr ? " on " + describe_thread(edge->thread_id) : "");
}

std::string describe_party(const Frame& frame, const WaitEdge& edge) {
  return describe_party(*static_cast<const TaskBase*>(frame.subject), &edge);
}

List<Dependency>& dependents_of(TaskBase& task) SPOOL_REQUIRES(graph_lock) {
  TaskDriver* driver = TaskDriver::of(task);
  return driver != nullptr ? driver->dependents : extras_of(task).dependents;
}

const List<Dependency>* dependents_if_any(const TaskBase& task) SPOOL_REQUIRES(graph_lock) {
  if (const TaskDriver* driver = TaskDriver::of(task)) return &driver->dependents;
  const TaskExtras* extras = extras_if_any(task);
  return extras != nullptr ? &extras->dependents : nullptr;
}

}  // namespace

WaitEdge::WaitEdge(const TaskBase& task, const BlockingObserver* its_worker,
                   const HeldStrand* its_strands)
    : awaited(task), waiter(Frame::find(is_task_body)), worker(its_worker), strands(its_strands) {
  if (frames == nullptr && worker == nullptr) return;
  thread_id = ThreadState::current().id;
  WaitGraph graph;
  if (GraphSearch search(graph, *this); search.holds_for(awaited)) {
    throw_deadlock(search.describe_cycle(waiter != nullptr
                                             ? describe_party(*waiter, *this)
                                             : "a posted task on " + describe_thread(thread_id),
                                         awaited));
  }
  graph.edges().push_back(*this);
  graph.tell_watchers();
}

WaitEdge::~WaitEdge() {
  if (frames == nullptr && worker == nullptr) return;
  WaitGraph graph;
  graph.edges().remove(*this);
  graph.tell_watchers();  // The thread may be back in an outer wait.
}

bool WaitEdge::holds(const void* strand) const noexcept {
  const HeldStrand* held = strands;
  while (held != nullptr && held->strand != strand) held = held->outer;
  return held != nullptr;
}

bool WaitEdge::holds_up(const TaskBase& task) const noexcept {
  const auto is_its_body = [&](const Frame& frame) {
    return frame.kind == Frame::Kind::task && frame.subject == &task;
  };
  if (Frame::find(is_its_body, waiter) != nullptr) return true;
  const TaskDriver* driver = TaskDriver::of(task);
  if (driver == nullptr || !holds(driver->needed_strand)) return false;
  // One that is cancelled before its first step ends without the strand.
  const TaskState state = task.phase.state();
  return state == TaskState::running ||
         (state == TaskState::queued && cancellation_of(task) == nullptr);
}

struct WaitGraph::Shared {
  Lock lock{LockRank::wait_graph};
  List<WaitEdge> edges;
  List<GraphWatcher> watchers;
};

WaitGraph::WaitGraph() noexcept : shared_(per_process<Shared>()) { shared_.lock.lock(); }

WaitGraph::~WaitGraph() { shared_.lock.unlock(); }

List<WaitEdge>& WaitGraph::edges() const noexcept { return shared_.edges; }

List<GraphWatcher>& WaitGraph::watchers() const noexcept { return shared_.watchers; }

void WaitGraph::tell_watchers(const TaskDriver* dependent) noexcept {
  for (GraphWatcher& watcher : shared_.watchers) watcher.on_change(dependent, wakeups_);
}

bool WaitGraph::add(Dependency& dependency, TaskBase& source, bool passive) {
  SPOOL_ASSERT(dependency.source == nullptr);
  if (source.life.settled()) return false;
  List<Dependency>& dependents = dependents_of(source);
  if (!source.life.add_dependents()) return false;
  dependency.source = &source;
  dependency.passive = passive;
  dependents.push_back(dependency);
  tell_watchers(dependency.dependent);
  return true;
}

void WaitGraph::remove(Dependency& dependency) noexcept {
  if (dependency.source == nullptr) return;
  dependents_of(*dependency.source).remove(dependency);
  dependency.source = nullptr;
  if (std::exchange(dependency.decisive, false)) tell_watchers();
}

// Many tasks have few above them and a long chain below, so this spares most awaits a search.
bool WaitGraph::may_wait_for(const TaskBase& waiter, const TaskBase& task) const noexcept {
  std::array<const TaskBase*, 32> found{&task};
  std::size_t count = 1;
  const auto add = [&](const TaskBase* above) {
    if (count < found.size()) found[count++] = above;
    return count < found.size();
  };
  for (std::size_t index = 0; index < count; ++index) {
    if (found[index] == &waiter) return true;
    if (const List<Dependency>* dependents = dependents_if_any(*found[index])) {
      for (const Dependency& dependency : *dependents) {
        if (!add(&dependency.dependent->task)) return true;
      }
    }
    for (const WaitEdge& edge : edges()) {
      if (&edge.awaited != found[index]) continue;
      if (edge.strands != nullptr) return true;
      for (const Frame* frame = edge.waiter; frame != nullptr;
           frame = Frame::find(is_task_body, frame->outer)) {
        if (!add(static_cast<const TaskBase*>(frame->subject))) return true;
      }
    }
  }
  return false;
}

void WaitGraph::refuse_cycle(const TaskDriver& dependent, const TaskBase& source) const {
  const bool source_may_wait = source.is(TaskBase::composed) || !edges().empty();
  if (!source_may_wait || !may_wait_for(source, dependent.task)) return;
  if (GraphSearch search(*this, dependent.task); search.holds_for(source)) {
    throw_deadlock(search.describe_cycle(describe_party(dependent.task, nullptr), source));
  }
}

void WaitGraph::refuse_strand(const TaskDriver& dependent, const void* strand) const {
  for (const WaitEdge& edge : edges()) {
    if (!edge.holds(strand)) continue;
    if (GraphSearch search(*this, dependent.task); search.holds_for(edge.awaited)) {
      throw_deadlock(search.describe_cycle(describe_party(dependent.task, nullptr) +
                                               " needs a strand, whose task on " +
                                               describe_thread(edge.thread_id),
                                           edge.awaited));
    }
  }
}

void WaitGraph::notify_dependents(TaskBase& source, const ExecutorCore* idle_on) noexcept {
  const TaskState outcome = source.phase.state();
  for (bool first = true, last = false; !last; first = false) {
    Dependency* dependency = nullptr;
    TaskPin kept;  // The dependent may be cancelled and dropped at any moment.
    {
      WaitGraph graph;
      const List<Dependency>& dependents = dependents_of(source);
      if (first) {
        for (const Dependency& each : dependents) each.dependent->note_ending(each, outcome);
      }
      dependency = dependents.front();
      if (dependency == nullptr) return;
      graph.remove(*dependency);
      last = dependents.empty();
      if (dependency->passive) continue;
      kept = TaskPin(dependency->dependent->task);
    }
    if (tracing()) trace_ready(&dependency->dependent->task, &source);
    dependency->dependent->on_source_ended(*dependency, outcome, last ? idle_on : nullptr);
  }
}

bool WaitGraph::try_queue_next_link(TaskBase& source, Wakeups& wakeups, bool wake) noexcept {
  Lock& lock = per_process<Shared>().lock;
  if (tracing() || !lock.try_lock()) return false;
  List<Dependency>& dependents = dependents_of(source);
  Dependency* const next = dependents.front();
  const bool queued = next != nullptr && next == dependents.back() &&
                      next->dependent->queue_after(*next, wakeups, wake);
  if (queued) {
    dependents.remove(*next);
    next->source = nullptr;
    // The link's body holds the source. Even if it has been claimed, it needs this lock to end.
    const bool was_last = source.life.drop(TaskLife::dependents);
    SPOOL_ASSERT(!was_last);
  }
  lock.unlock();
  return queued;
}

bool GraphSearch::is_goal(const TaskBase& task) const noexcept {
  if (added_ != nullptr) return added_->holds_up(task);
  return target_ != nullptr ? target_ == &task : is_stuck_(task);
}

// A task that is on the path answers no meanwhile. Only a when_any can lead back to one.
void GraphSearch::enter(const TaskBase& task) {
  Answer& answer = answers_[&task];
  if (is_goal(task)) {
    answer = {.yes = true, .next = {.edge = added_}};
    return;
  }
  if (task.phase.has_ended()) return;
  const TaskDriver* driver = TaskDriver::of(task);
  Visit visit{.task = &task, .hops = {}, .needs_all = added_ == nullptr && target_ == nullptr};
  for (const WaitEdge& edge : graph_.edges()) {
    if (edge.holds_up(task)) visit.hops.push_back({&edge.awaited, &edge});
  }
  if (driver != nullptr) {
    for (const Dependency& dependency : driver->sources) {
      const bool interrupted = dependency.passive && cancellation_of(task) != nullptr;
      if (dependency.source != nullptr && !interrupted) {
        visit.hops.push_back({.to = dependency.source, .dependency = &dependency});
      }
    }
    if (driver->needs_one_source()) {
      if (visit.hops.size() < driver->sources.size()) return;  // An input has ended.
      visit.needs_all = true;
    }
  }
  if (!visit.hops.empty()) path_.push_back(std::move(visit));
}

bool GraphSearch::holds_for(const TaskBase& task) {
  if (!answers_.contains(&task)) enter(task);
  while (!path_.empty()) {
    Visit& visit = path_.back();
    const Hop hop = visit.hops.back();
    const auto known = answers_.find(hop.to);
    if (known == answers_.end()) {
      enter(*hop.to);
      continue;
    }
    const bool yes = known->second.yes;
    visit.hops.pop_back();
    if (yes != visit.needs_all || visit.hops.empty()) {
      answers_[visit.task] = {yes, hop};
      // If that input ends, a join may be left with only stuck ones.
      if (is_stuck_ && !yes && hop.dependency != nullptr &&
          hop.dependency->dependent->sources.size() > 1) {
        hop.dependency->decisive = true;
      }
      path_.pop_back();
    }
  }
  return answers_[&task].yes;
}

std::string GraphSearch::describe_cycle(const std::string& waiter, const TaskBase& task) const {
  constexpr int most_named = 20;
  std::string text = "spool: deadlock: " + waiter + " waits for ";
  int named = 0;
  for (const TaskBase* party = &task; party != nullptr; ++named) {
    const Hop next = answers_.at(party).next;
    if (named == most_named) text += ", and so on";
    if (named < most_named || next.to == nullptr) {
      if (named > 0) text += ", which waits for ";
      // The tasks that run inside this one's waits, on its thread, are parties too.
      std::string inner;
      const Frame* frame = next.edge != nullptr ? next.edge->waiter : nullptr;
      for (; frame != nullptr && frame->subject != party;
           frame = Frame::find(is_task_body, frame->outer)) {
        inner.insert(0, ", which waits for " + describe_party(*frame, *next.edge));
      }
      if (next.edge != nullptr && frame == nullptr) {
        text += describe_party(*party, nullptr) + ", which is behind it on a strand";
      } else {
        text += describe_party(*party, next.edge) + inner;
      }
    }
    party = next.to;
  }
  return text +
         ", which cannot end before that wait does; give one of the waits a time-out, or "
         "go on in a reply or continuation instead of waiting";
}

}  // namespace spool::detail
