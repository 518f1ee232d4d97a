#include "core/executor/stall.hpp"

#include <algorithm>
#include <cstdio>

#include "core/executor/executor_core.hpp"
#include "core/report/report.hpp"
#include "os/lifetime.hpp"

namespace spool::detail {
namespace {

/// For mail that a thread has not run. `part` comes before the task's name.
Stall describe_unrun(const ExecutorCore& core, const char* part, const std::string& task,
                     int target_id, const std::string& consequence) {
  return {.task = task,
          .thread = os::thread_name(target_id),
          .thread_id = target_id,
          .message =
              part + describe_task(task) + " has waited " + stall_time(core.options()) + " for " +
              describe_thread(target_id) + consequence + ", in executor '" + core.options().name +
              "'; the first thread must pump its Dispatcher, or block only in calls of spool"};
}

Stall describe_unrun_reply(const ExecutorCore& core, const std::string& task, int target_id,
                           std::string_view who) {
  return describe_unrun(
      core, "the reply of ", task, target_id,
      ", and holds up " + std::string(who) + " " + describe_thread(os::thread_id()));
}

const TaskBase* first_awaited_by(const TaskBase& task, const WaitGraph& graph)
    SPOOL_REQUIRES(graph_lock) {
  for (const WaitEdge& edge : graph.edges()) {
    if (edge.holds_up(task)) return &edge.awaited;
  }
  if (const TaskDriver* driver = TaskDriver::of(task)) {
    for (const Dependency& dependency : driver->sources) {
      if (dependency.source != nullptr) return dependency.source;
    }
  }
  return nullptr;
}

std::string describe_chain(const TaskBase& task, const WaitGraph& graph)
    SPOOL_REQUIRES(graph_lock) {
  constexpr int most_named = 4;
  std::string text = describe_task(name_of(task));
  const TaskBase* last = &task;
  for (int named = 1; const TaskBase* next = first_awaited_by(*last, graph); ++named) {
    if (named == most_named) return text + ", and so on";
    text += ", which waits for " + describe_task(name_of(*next));
    last = next;
  }
  const TaskDriver* driver = TaskDriver::of(*last);
  if (is_promise(*last)) return text + ", an open promise";
  if (driver != nullptr && driver->awaits_signal.load()) {
    return text + ", which is in until() with no time-out";
  }
  if (const int thread = driver != nullptr ? driver->mailed_to.load() : 0) {
    return text + ", whose next step needs " + describe_thread(thread);
  }
  if (last->phase.state() == TaskState::queued) return text + ", which has not started";
  return text + (driver != nullptr ? ", which is running or suspended" : ", which is running");
}

std::string describe_worker(const Worker& worker, const WaitGraph& graph)
    SPOOL_REQUIRES(graph_lock, executor_lock) {
  const std::string who =
      (worker.tasks.empty() ? "a job" : describe_task(name_of(*worker.tasks.back()))) + " on " +
      describe_thread(worker.state->id);
  const TaskBase* awaited = nullptr;
  for (const WaitEdge& edge : graph.edges()) {
    if (edge.worker == &worker) awaited = &edge.awaited;
  }
  if (awaited != nullptr) return who + " waits for " + describe_chain(*awaited, graph);
  const char* call = worker.state->asleep_in.load(std::memory_order_relaxed);
  return who + (call != nullptr ? " is blocked in " + std::string(call) : " has not returned");
}

}  // namespace

Time stall_period(const ExecutorOptions& options) noexcept {
  constexpr Time shortest = 1'000'000;
  return std::max<Time>(options.stall_after.count(), shortest);
}

std::string stall_time(const ExecutorOptions& options) {
  char text[32];
  std::snprintf(text, sizeof text, "%g s", static_cast<double>(options.stall_after.count()) / 1e9);
  return text;
}

void report_stall(const ExecutorOptions& options, Stall stall) noexcept {
  trace_alarm("stall");
  try {
    stall.message.insert(0, "spool: stall: ");
    options.on_stall ? options.on_stall(stall) : print_line(stall.message);
  } catch (...) {
    report_error(std::current_exception(), "the stall handler", options.on_error);
  }
}

std::string describe_chain(const TaskBase& task) {
  const WaitGraph graph;
  return describe_chain(task, graph);
}

Stall describe_work(ExecutorCore& core) {
  constexpr int most_named = 3;  // Of the workers, and again of the composed tasks.
  Stall stall;
  const auto add = [&](const std::string& part, const TaskBase* task = nullptr) {
    stall.message += (stall.message.empty() ? "" : "; ") + part;
    if (stall.task.empty() && task != nullptr) stall.task = name_of(*task);
  };
  const WaitGraph graph;
  const Section section(core.lock);
  int workers = 0;
  for (const Worker& worker : core.workers.all()) {
    if (worker.running == 0 || worker.state->id == os::thread_id() || ++workers > most_named) {
      continue;
    }
    add(describe_worker(worker, graph), worker.tasks.empty() ? nullptr : worker.tasks.back());
    if (workers > 1) continue;
    stall.thread_id = worker.state->id;
    stall.thread = os::thread_name(stall.thread_id);
  }
  if (workers > most_named) add(std::to_string(workers - most_named) + " more workers are in jobs");
  int tasks = 0;
  for (const List<TaskBase>* list : {&core.composed_tasks, &core.remote_tasks}) {
    for (const TaskBase& task : *list) {
      if (++tasks <= most_named) add(describe_chain(task, graph), &task);
    }
  }
  for (const Visitor& visitor : core.visitors) {
    if (++tasks <= most_named) add(describe_chain(*visitor.task, graph), visitor.task);
  }
  if (tasks > most_named) add(std::to_string(tasks - most_named) + " more tasks are unfinished");
  add("queued: " + std::to_string(core.counts.waiting + core.counts.callbacks) +
      ", replies pending: " + std::to_string(core.replies_pending()));
  return stall;
}

void notice_exit(ExecutorCore& core) noexcept {
  if (!os::is_exiting()) return;
  Section section(core.lock);
  core.exiting.store(true);
  core.exit_waiters.notify(section);
  core.idle_waiters.notify(section);
}

bool await_reply_signal(ExecutorCore& core, const Ref<Signal>& signal, Blocker& blocker,
                        const std::string& task, const ThreadState& target, std::string_view who) {
  const Time start = now();
  const Time stall_at = later(start, core.options().stall_after.count());
  const auto wait = [&](Time pause_at) {
    return blocker.take(signal, {}, pause_at, &core.exiting);
  };
  if (wait(std::min(start + first_look_delay, stall_at))) return true;
  notice_exit(core);
  const WaitList::Entry entry(core.exit_waiters, core.lock, blocker.thread().parker);
  if (wait(stall_at)) return true;
  if (!core.exiting.load()) report_stalled_reply(core, task, target.id, who);
  return wait(os::never);
}

std::optional<Stall> describe_undelivered_reply(ExecutorCore& core) {
  // A reply that is not listed has no name, and goes to the home thread.
  std::string task;
  int target_id = core.home().id;
  {
    const Section section(core.lock);
    if (core.replies_pending() == 0) return std::nullopt;
    const TaskExtras* oldest = core.undelivered.front();
    while (oldest != nullptr && !oldest->reply_thread) oldest = List<TaskExtras>::after(*oldest);
    if (oldest != nullptr) {
      task = oldest->name;
      target_id = oldest->reply_thread->id;
    } else if (!core.undelivered.empty()) {
      return std::nullopt;  // A worker is running a long reply, which is slow but no stall.
    }
  }
  return describe_unrun_reply(core, task, target_id, "a wait for idle on");
}

void report_stalled_reply(const ExecutorCore& core, const std::string& task, int target_id,
                          std::string_view who) noexcept {
  report_stall(core.options(), describe_unrun_reply(core, task, target_id, who));
}

void report_stalled_step(const ExecutorCore& core, const std::string& task,
                         int target_id) noexcept {
  report_stall(core.options(), describe_unrun(core, "a step of ", task, target_id, ""));
}

}  // namespace spool::detail
