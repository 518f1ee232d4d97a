#include "core/dispatch/stall_watch.hpp"

#include <algorithm>
#include <string>

#include "core/cancel/deadline_thread.hpp"
#include "core/executor/executor_core.hpp"
#include "core/executor/stall.hpp"
#include "core/task/wait_graph.hpp"
#include "core/waiting/open_promises.hpp"

namespace spool::detail {
namespace {

bool is_inside_work(const ThreadState& thread) noexcept {
  return Worker::of(thread) != nullptr || Frame::innermost() != nullptr;
}

bool holds_strand(const ThreadState& thread) noexcept {
  const Worker* worker = Worker::of(thread);
  return worker != nullptr && worker->strands != nullptr;
}

/// The wait beneath this one on the stack may be in the code that would signal it.
bool buries_a_wait(const ThreadState& thread, const Awaited& awaited) noexcept {
  return thread.serving_in != nullptr && awaited.task == nullptr && awaited.executor == nullptr;
}

bool waits_for_outsider(const TaskBase& task) noexcept {
  const TaskDriver* driver = TaskDriver::of(task);
  return driver != nullptr && !task.phase.has_ended() &&
         (is_promise(task) || driver->awaits_signal.load());
}

bool waits_for_time(const TaskBase& task) noexcept {
  const TaskDriver* driver = TaskDriver::of(task);
  return driver != nullptr && driver->awaits_time.load();
}

/// In periods of `stall_after`. A loop may end by itself, so it gets longer than other symptoms.
constexpr int looks_at_a_loop = 6;

const TaskBase* task_of_reply(const Mail* mail) noexcept {
  const bool is_reply = mail != nullptr && (mail->kind == Job::Kind::reply ||
                                            mail->kind == Job::Kind::synchronized_reply);
  return is_reply ? static_cast<const TaskBase*>(mail) : nullptr;
}

}  // namespace

/// One look at a wait.
class StallWatch::Diagnosis {
 public:
  Diagnosis(const StallWatch& watch, History& history, ThreadState& thread)
      : call_(watch.call),
        awaited_(watch.awaited_),
        history_(history),
        thread_(thread),
        mail_(thread.mailbox.oldest()),
        core_(choose_executor()) {}

  const ExecutorOptions& options() const noexcept { return core_ ? core_->options() : defaults_; }

  /// The more telling symptoms come first.
  std::optional<Stall> find(bool timed) {
    if (awaited_.task != nullptr && awaited_.task->phase.has_ended()) return std::nullopt;
    measure();
    ++history_.looks;
    const auto left = static_cast<std::uint64_t>(history_.least_left);
    if (persists(Symptom::undelivered, awaited_.idle && resting_ && has_replies_, replies_done_)) {
      if (std::optional<Stall> stall = describe_undelivered_reply(*core_)) return stall;
    }
    if (timed) return std::nullopt;
    const bool has_mail = mail_ != nullptr;
    if (persists(Symptom::mail, has_mail && !remote_, has_mail ? mail_->stamp + (left << 32) : 0) &&
        is_mail_due()) {
      return describe_mail();
    }
    if (persists(Symptom::strand, has_strand_backlog() && !remote_, left)) {
      return describe(", while more work is queued behind it on its strand",
                      "if the wait needs that work, go on in a continuation instead of waiting");
    }
    // Cycles through waits for idle and for callbacks are not in the wait graph.
    if (persists(Symptom::cycle, is_inside_work(thread_) && resting_ && !remote_, left)) {
      return describe(", and nothing is running there",
                      "if any of that needs the caller, wait from outside any task or callback");
    }
    if (persists(Symptom::holds_thread,
                 DeadlineThread::is_current() || buries_a_wait(thread_, awaited_), 0)) {
      return describe(
          DeadlineThread::is_current()
              ? ", and holds up the callbacks of all deadlines"
              : std::string(", and holds up ") + thread_.serving_in + ", which it runs inside",
          "if the wait needs that to go on, use a continuation instead of waiting");
    }
    if (persists(Symptom::outsider, needs_outsider_ || awaited_.post, left)) {
      return describe("", awaited_.post
                              ? "that thread must pump, and the post must not wait for the close"
                              : "set or cancel what it waits for");
    }
    if (persists(Symptom::delay, rests_in_delay_, left) && history_.looks > looks_at_a_loop) {
      return describe(", and a coroutine is still in a delay or a timed until",
                      "if that is an endless loop, cancel it first");
    }
    if (const int blocked = remote_ ? 0 : find_blocked_worker()) {
      return describe(", and " + describe_thread(blocked) + " is blocked outside spool",
                      "if that is in TThread.Synchronize, its method must not wait for it; for "
                      "other blocking calls, use CallBlocking or a BlockingScope");
    }
    if (persists(Symptom::closing, call_.closes, left + (std::uint64_t{bulk_slices_} << 32))) {
      return describe("", awaited_.idle ? "shutdown(Pending::cancel) asks the work to stop"
                                        : "it returns only when that has ended");
    }
    return std::nullopt;
  }

  Stall describe_loop() const {
    return describe(", while the members keep adding others",
                    "if that is an endless loop, close with Pending::cancel");
  }

  /// Another thread may be destroying the executor, and then whatever its handler uses.
  /// False if it has done so already.
  bool report(Stall stall) const noexcept {
    if (!core_ || awaited_.idle) {
      report_stall(options(), std::move(stall));
      return true;
    }
    if (!core_->try_reserve_uncharged()) return false;
    {
      const Frame frame(Frame::Kind::callback, nullptr, core_.get());
      report_stall(options(), std::move(stall));
    }
    core_->unreserve(Reserved::uncharged);
    return true;
  }

 private:
  enum class Symptom : std::uint8_t {
    undelivered,
    mail,
    strand,
    cycle,
    holds_thread,
    outsider,
    delay,
    closing
  };

  /// Whose `stall_after` and `on_stall` count.
  Ref<ExecutorCore> choose_executor() const noexcept {
    if (awaited_.executor != nullptr) return Ref<ExecutorCore>::share(awaited_.executor);
    for (const TaskBase* task : {awaited_.task, task_of_reply(mail_)}) {
      if (Ref<ExecutorCore> core = task != nullptr ? ExecutorCore::of(*task) : Ref<ExecutorCore>())
        return core;
    }
    if (Worker* worker = Worker::of(thread_)) return Ref<ExecutorCore>::share(&worker->core);
    return ExecutorCore::newest_made_on(thread_);
  }

  void measure() {
    if (awaited_.task != nullptr) {
      const WaitGraph graph;
      remote_ = GraphSearch(graph, [](const TaskBase& task) {
                  return task.is(TaskBase::remote);
                }).holds_for(*awaited_.task);
      needs_outsider_ =
          call_.drains && GraphSearch(graph, waits_for_outsider).holds_for(*awaited_.task);
      rests_in_delay_ =
          call_.drains && GraphSearch(graph, waits_for_time).holds_for(*awaited_.task);
    } else if (awaited_.executor != nullptr) {
      const WaitGraph graph;
      const Section section(core_->lock);
      needs_outsider_ = call_.drains && awaited_.idle && core_->has_composed() &&
                        (rests_in(&TaskDriver::awaits_signal) ||
                         (core_->may_be_stuck() && is_stuck_on_promises(*core_, graph)));
      rests_in_delay_ = call_.drains && awaited_.idle && rests_in(&TaskDriver::awaits_time);
      if (core_->closed()) bulk_slices_ = core_->counts.bulk_slices;  // No new bulk can begin.
      remote_ = awaited_.idle && !core_->remote_tasks.empty();
      resting_ = core_->is_at_rest();
      has_replies_ = core_->replies_pending() > 0 && !core_->exiting.load();
      replies_done_ = core_->replies_done();
      // Only a new low is progress, since a loop can end any number of tasks and never finish.
      history_.least_left =
          std::min(history_.least_left, core_->counts.unfinished() + core_->replies_pending());
    }
  }

  bool rests_in(std::atomic<bool> TaskDriver::*wait) const noexcept SPOOL_REQUIRES(executor_lock) {
    if (!core_->is_at_rest()) return false;
    for (const TaskBase& task : core_->composed_tasks) {
      if ((TaskDriver::of(task)->*wait).load()) return true;
    }
    return false;
  }

  bool persists(Symptom symptom, bool present, std::uint64_t mark) noexcept {
    auto& last = history_.marks.at(static_cast<std::size_t>(symptom));
    return std::exchange(last, present ? std::optional(mark) : std::nullopt) == mark && present;
  }

  /// Mail that has been reported is reported again for a later wait, but if the awaited executor
  /// is busy, which makes slow work likelier than a hang, only after much longer.
  bool is_mail_due() {
    constexpr Time slow_work = 30'000'000'000;  // Nanoseconds.
    const bool repeats = std::exchange(thread_.reported_mail, mail_->stamp) == mail_->stamp;
    if (!repeats || !core_ || (awaited_.task == nullptr && awaited_.executor == nullptr))
      return true;
    if (now() - history_.began >= slow_work) return true;
    const Section section(core_->lock);
    const bool rested = std::exchange(history_.rested, core_->is_at_rest());
    return rested && history_.rested;
  }

  /// A thread with a wait hook serves another library's queue, and may be inside a call from it
  /// that a worker waits for. That library does not say so, but such a worker uses no CPU.
  int find_blocked_worker() {
    if (!thread_.wait_hook || !core_ || call_.closes) return 0;
    if (awaited_.task == nullptr && awaited_.executor == nullptr) return 0;
    std::vector<std::pair<int, Time>> times;
    {
      const Section section(core_->lock);
      for (const Worker& worker : core_->workers.all()) {
        if (worker.running > 0 && !worker.is_blocked &&
            worker.state->asleep_in.load(std::memory_order_relaxed) == nullptr)
          times.emplace_back(worker.state->id, 0);
      }
    }
    int blocked = 0;
    for (auto& entry : times) {
      entry.second = os::thread_cpu_time(entry.first);
      if (entry.second >= 0 && std::ranges::count(history_.cpu_times, entry) > 0)
        blocked = entry.first;
    }
    history_.cpu_times = std::move(times);
    return blocked;
  }

  bool has_strand_backlog() const noexcept {
    if (!holds_strand(thread_)) return false;
    const Worker& worker = *Worker::of(thread_);
    const Section section(worker.core.lock);
    const HeldStrand* held = worker.strands;
    while (held != nullptr && held->backlog.empty()) held = held->outer;
    return held != nullptr;
  }

  Stall describe_mail() const {
    const TaskBase* replying = task_of_reply(mail_);
    Stall stall =
        describe(", while " +
                     (replying != nullptr ? "the reply of " + describe_task(name_of(*replying))
                                          : "a posted function") +
                     " lies unrun on that thread",
                 "if the wait needs it, pump instead of waiting, outside any reply or destructor");
    stall.task = replying != nullptr ? name_of(*replying) : stall.task;
    return stall;
  }

  Stall describe(const std::string& symptom, const char* way_out) const {
    Stall stall{.thread = os::thread_name(thread_.id), .thread_id = thread_.id};
    std::string object;
    if (awaited_.task != nullptr) {
      stall.task = name_of(*awaited_.task);
      object = " for " + describe_chain(*awaited_.task);
    } else if (awaited_.executor != nullptr) {
      const Stall work = describe_work(*core_);
      stall.task = work.task;
      object = " for executor '" + options().name + "' (" + work.message + ")";
    } else if (awaited_.thread_id != 0) {
      object = (awaited_.post ? " for a member's post to " : " for its callback on ") +
               describe_thread(awaited_.thread_id);
    }
    stall.message = call_.name + (" on " + describe_thread(thread_.id)) + " has waited " +
                    stall_time(options()) + object + symptom + "; " + way_out;
    return stall;
  }

  const BlockingCall& call_;
  const Awaited& awaited_;
  History& history_;
  ThreadState& thread_;
  const Mail* const mail_;
  const Ref<ExecutorCore> core_;
  const ExecutorOptions defaults_;

  bool remote_ = false;  // The work is done in other processes, which need nothing from here.
  bool needs_outsider_ = false;  // All that is awaited waits for a promise or a signal.
  bool rests_in_delay_ = false;
  // Of the awaited executor.
  std::uint32_t bulk_slices_ = 0;
  bool resting_ = false;
  bool has_replies_ = false;
  std::uint32_t replies_done_ = 0;
};

bool StallWatch::is_at_risk(const ThreadState& thread, bool timed) const noexcept {
  if (awaited_.idle) return true;
  return !timed &&
         (call.closes || call.drains || thread.wait_hook || DeadlineThread::is_current() ||
          buries_a_wait(thread, awaited_) || thread.mailbox.has_mail() || holds_strand(thread) ||
          (awaited_.executor != nullptr && is_inside_work(thread)));
}

std::optional<Time> StallWatch::look(ThreadState& thread, bool timed) noexcept {
  if (reported_ || !is_at_risk(thread, timed)) return os::never;
  const Time time = now();
  if (next_look_ == 0) next_look_ = time + first_look_delay;
  if (time < next_look_) return next_look_;

  if (!history_) {
    history_.emplace(History{});
    if (awaited_.idle) notice_exit(*awaited_.executor);
  }
  Diagnosis diagnosis(*this, *history_, thread);
  next_look_ = later(time, stall_period(diagnosis.options()));
  if (rounds_ == many_rounds && ++late_looks_ > looks_at_a_loop) {
    reported_ = diagnosis.report(diagnosis.describe_loop());
  } else if (std::optional<Stall> stall = diagnosis.find(timed)) {
    reported_ = diagnosis.report(std::move(*stall));
  }
  return std::nullopt;  // Letting go of an executor may run user code too.
}

}  // namespace spool::detail
