#include "core/executor/helpers.hpp"

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "core/executor/executor_core.hpp"

namespace spool::detail {
namespace {

/// Its time-out, token or group would end it at once, so it may never need what is ahead of it.
bool may_be_withdrawn(const TaskBase& task) noexcept {
  const TaskExtras* options = options_of(task);
  return options != nullptr && task.phase.state() == TaskState::queued &&
         (options->cancel_state.load() != nullptr || options->group_address != nullptr);
}

/// False if it has run nothing.
bool run_next_job(Worker& worker, TaskBase& task, bool last_resort) noexcept {
  if (task.phase.has_ended()) return false;
  if (!last_resort && task.is(TaskBase::composed) && may_be_withdrawn(task)) {
    const WaitGraph graph;
    if (TaskDriver::of(task)->needed_strand != nullptr) return false;
  }
  return worker.run_if_waiting(task);
}

/// One walk down the wait graph, which runs each task's sources before the task.
class HelpingWalk {
 public:
  HelpingWalk(Worker& worker, TaskBase& root, bool last_resort)
      : worker_(worker), root_(root), last_resort_(last_resort) {
    stack_.push_back({TaskPin(root)});
  }

  /// True if it has run anything.
  bool run() {
    bool ran = false;
    while (!stack_.empty() && !root_.phase.has_ended()) {
      Entry& top = stack_.back();
      TaskBase& task = *top.task.get();
      if (run_next_job(worker_, task, last_resort_)) {
        ran = true;
        top.expanded = false;
      } else if (task.is(TaskBase::composed) && !task.phase.has_ended() &&
                 !std::exchange(top.expanded, true)) {
        push_sources(*TaskDriver::of(task));
      } else {
        // The address of a task that has ended may come back as another's.
        if (task.phase.has_ended()) seen_.erase(&task);
        stack_.pop_back();
      }
    }
    return ran;
  }

 private:
  struct Entry {
    TaskPin task;
    bool expanded = false;
  };

  void push_sources(TaskDriver& driver) {
    const WaitGraph graph;
    driver.has_helper = true;
    const bool may_end_alone = driver.needs_one_source() || may_be_withdrawn(driver.task);
    for (std::size_t index = driver.sources.size(); index-- > 0;) {
      const Dependency& dependency = driver.sources[index];
      const bool optional = dependency.passive || may_end_alone;
      if (dependency.source == nullptr || (optional && !last_resort_)) continue;
      if (seen_.insert(dependency.source).second) stack_.push_back({TaskPin(*dependency.source)});
    }
  }

  Worker& worker_;
  const TaskBase& root_;
  const bool last_resort_;
  std::vector<Entry> stack_;
  std::unordered_set<const TaskBase*> seen_;
};

}  // namespace

void help(Worker& worker, TaskBase& task, bool last_resort) noexcept {
  while (run_next_job(worker, task, last_resort)) {
  }
  while (task.is(TaskBase::composed) && !task.phase.has_ended() &&
         HelpingWalk(worker, task, last_resort).run()) {
  }
}

void Helpers::wait(Worker& worker, TaskBase& task, const Ref<Signal>& settled, Blocker& blocker) {
  Helper helper(*this, blocker.thread().parker);
  for (;;) {
    {
      const WaitEdge edge(task, &worker, worker.strands);
      if (blocker.take(settled, {}, os::never, &helper.called)) return;
    }
    blocker.skip_spin();
    if (!helper.begin_look()) continue;
    blocker.take_slot_back();
    help(worker, task, true);
    helper.end_look();
  }
}

Helpers::Helper* Helpers::next_to_call() const noexcept {
  for (Helper& helper : helpers_) {
    if (helper.version_seen != version_ && !helper.called.load()) return &helper;
  }
  return nullptr;
}

// Even while the queue is empty, since a plain task that is queued later calls nobody.
void Helpers::call_one(Wakeups& wakeups) noexcept {
  if (Helper* helper = core_.workers.lacks_thread() ? next_to_call() : nullptr) {
    helper->called.store(true);
    helper->parker.notify(wakeups);
  }
}

bool Helpers::may_find_work() const noexcept {
  for (const Helper& helper : helpers_) {
    if (helper.called.load()) return true;
  }
  return !core_.queue.empty() && next_to_call() != nullptr;
}

void Helpers::on_change(const TaskDriver* dependent, Wakeups& wakeups) noexcept {
  if (dependent == nullptr || !dependent->has_helper) return;
  const Section section(core_.lock);
  note_step(wakeups);
}

Helpers::Helper::Helper(Helpers& all, Parker& its_parker) noexcept : parker(its_parker), all_(all) {
  WaitGraph graph;
  const Section section(all_.core_.lock);
  if (all_.helpers_.empty()) graph.watchers().push_back(all_);
  all_.helpers_.push_back(*this);
  all_.call_one(graph.wakeups());
}

Helpers::Helper::~Helper() {
  WaitGraph graph;
  const Section section(all_.core_.lock);
  all_.helpers_.remove(*this);
  if (all_.helpers_.empty()) graph.watchers().remove(all_);
  if (called.load()) all_.call_one(graph.wakeups());
}

bool Helpers::Helper::begin_look() noexcept {
  const Section section(all_.core_.lock);
  const bool has_slot = all_.core_.workers.has_free_slot();
  has_slot ? void(version_seen = all_.version_) : called.store(false);
  return has_slot;
}

void Helpers::Helper::end_look() noexcept {
  Section section(all_.core_.lock);
  called.store(false);
  all_.helpers_.remove(*this);
  all_.helpers_.push_back(*this);
  all_.call_one(section);
}

}  // namespace spool::detail
