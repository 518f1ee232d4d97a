#include "core/waiting/other_work.hpp"

#include <algorithm>

#include "core/cancel/canceller.hpp"
#include "core/dispatch/frame.hpp"
#include "core/executor/executor_core.hpp"
#include "core/executor/stall.hpp"
#include "core/task/wait_graph.hpp"

namespace spool::detail {
namespace {

class OtherWork final : GraphWatcher {
 public:
  OtherWork(ExecutorCore& core, BlockingCall call) noexcept
      : core_(core), blocker_(call, {.owner = &core}) {
    Frame::for_each([&](const Frame& frame) {
      if (frame.core != &core) return;
      const bool is_reply = frame.kind == Frame::Kind::reply;
      const bool is_job = frame.lent && frame.subject != nullptr;
      if (is_job) ++(is_reply ? own_replies_ : own_jobs_);
      may_be_ending_ |= !is_job && !is_reply;
    });
    const WaitGraph graph;
    graph.watchers().push_back(*this);
    const Section section(core_.lock);
    ++core_.progress_watchers;
  }
  OtherWork(const OtherWork&) = delete;
  OtherWork& operator=(const OtherWork&) = delete;
  ~OtherWork() {
    const WaitGraph graph;
    graph.watchers().remove(*this);
    const Section section(core_.lock);
    --core_.progress_watchers;
  }

  void wait() {
    Canceller::finish_enclosing();
    const WaitList::Entry entry(core_.idle_waiters, core_.lock, blocker_.thread().parker);
    const Blocker::Awaiting awaiting(blocker_, {.executor = &core_});
    blocker_.until([this] { return is_over(); });
    if (blocker_.serve_sent()) blocker_.until([this] { return is_over(); });
  }

  bool has_left_work() const noexcept {
    const Section section(core_.lock);
    return !core_.queue.empty() || core_.counts.waiting > 0 || held_up_ > 0 || has_composed_left();
  }

 private:
  static bool is_caller(const TaskBase& task) noexcept {
    const auto is_its_body = [&](const Frame& frame) {
      return frame.kind == Frame::Kind::task && frame.subject == &task;
    };
    return Frame::find(is_its_body) != nullptr;
  }

  bool has_composed_left() const noexcept SPOOL_REQUIRES(executor_lock) {
    for (const TaskBase& task : core_.composed_tasks) {
      if (!is_promise(task) && !is_caller(task)) return true;
    }
    return false;
  }

  bool is_over() {
    const WaitGraph graph;
    const Section section(core_.lock);
    GraphSearch stuck(graph, [](const TaskBase& task) {
      return is_caller(task) || (is_promise(task) && !task.phase.has_ended());
    });
    int running = 0;
    held_up_ = 0;
    for (const Worker& worker : core_.workers.all()) {
      running += worker.running;
      for (const WaitEdge& edge : graph.edges()) {
        if (edge.worker != &worker || !stuck.holds_for(edge.awaited)) continue;
        held_up_ += worker.running;
        break;
      }
    }
    if (running > own_jobs_ + held_up_ || (core_.counts.ending > 0 && !may_be_ending_))
      return false;
    if (!blocker_.defers_replies() && blocker_.thread().mailbox.count_replies_of(&core_) > 0)
      return false;
    if (core_.queue.empty()) return core_.counts.worker_replies <= own_replies_ || held_up_ > 0;
    // The callers may have the only workers.
    const bool can_start = core_.workers.has_free_slot() && !core_.workers.lacks_thread();
    return running + own_replies_ > 0 && !can_start;
  }

  void on_change(const TaskDriver* /*dependent*/, Wakeups& wakeups) noexcept override
      SPOOL_REQUIRES(graph_lock) {
    blocker_.thread().parker.notify(wakeups);
  }

  ExecutorCore& core_;
  Blocker blocker_;
  // What the workers that are blocked for this thread are inside.
  int own_jobs_ = 0;
  int own_replies_ = 0;
  bool may_be_ending_ = false;  // This thread may be counted among those that end a task.
  int held_up_ = 0;             // Jobs that wait for the caller, or for an open promise.
};

}  // namespace

void await_other_work(ExecutorCore& core, BlockingCall call) noexcept {
  OtherWork work(core, call);
  work.wait();
  if (!work.has_left_work()) return;
  Stall stall = describe_work(core);
  stall.message = "executor '" + core.options().name +
                  "' was destroyed from inside its own work on " +
                  describe_thread(os::thread_id()) + ", and cannot wait for the rest (" +
                  stall.message + "); if that uses what is being freed, close its group first";
  report_stall(core.options(), std::move(stall));
}

}  // namespace spool::detail
