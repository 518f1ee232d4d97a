#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include <spool/executor.hpp>

#include "core/dispatch/blocker.hpp"
#include "core/executor/crew.hpp"
#include "core/executor/run_queue.hpp"
#include "core/sync/section.hpp"
#include "core/task/task_extras.hpp"

namespace spool::detail {

class CallbackObject;
class Ending;

/// An executor's state, under one short lock, which keeps order, capacity and counts exact.
///
/// Each worker holds a reference, and exits only when the executor is closed and idle. So whatever
/// is counted as unfinished, a pending reply too, keeps the core alive with no reference of its
/// own.
class ExecutorCore final : public Counted {
 public:
  /// Starts the workers.
  static Ref<ExecutorCore> start(ExecutorOptions options);
  explicit ExecutorCore(ExecutorOptions options, int workers);

  /// Null once the task has settled and its reply is done, when the executor may be gone.
  static Ref<ExecutorCore> of(const TaskBase& task) noexcept;

  const ExecutorOptions& options() const noexcept { return options_; }
  int workers() const noexcept { return crew_.slots(); }
  bool closed() const noexcept { return closed_.load(); }
  CancelToken shutdown_token() const noexcept { return shutdown_source_.token(); }
  ExecutorStats stats();

  // admission.cpp
  void post(Callback<>&& function, Lane lane);
  /// For a task with no options, when there is no capacity to check.
  void submit(TaskBase& task, Lane lane);
  bool reserve(Admission admission, bool remote, const CancelToken& token);
  void unreserve() noexcept;
  void submit_reserved(TaskBase& task) noexcept;
  bool move_to_lane(TaskBase& task, Lane lane) noexcept;
  Lane lane_of(const TaskBase& task) noexcept;
  bool start_remote(TaskBase& task) noexcept;

  // running.cpp
  /// Runs a task inside the worker's present one, if it is in this executor's queue.
  void run_if_waiting(Worker& worker, TaskBase& task) noexcept;
  void block(Worker& worker) noexcept;
  void unblock(Worker& worker) noexcept;

  // ending.cpp
  /// Makes the caller the one to end a waiting or remote task. It must then call end_claimed().
  [[nodiscard]] bool claim(TaskBase& task) noexcept;
  void end_claimed(TaskBase& task, TaskState outcome) noexcept;
  /// Claims a task whose flag is set, and ends it as cancelled.
  void withdraw(TaskBase& task) noexcept;
  /// A task ends and settles under one hold of the lock. This waits out the moment between.
  static void let_settle(const TaskBase& task) noexcept;
  /// Null if the reply goes to a worker.
  ThreadState* reply_thread_of(const TaskBase& task) const noexcept;
  void forget_undelivered(TaskExtras& extras) noexcept;
  void reply_done() noexcept;
  /// Needs no lock, since this cannot be the change that makes the executor idle.
  void reply_done_with_more_pending() noexcept { replies_done_.fetch_add(1); }

  // idle.cpp
  bool wait_idle(const Deadline& deadline);
  void shutdown(Pending pending);
  /// The destructor's shutdown, which does not wait where that would be a deadlock.
  void abandon() noexcept;
  void note_awaited_canceller(Worker& worker, const ThreadState* canceller) noexcept;

  // stall.cpp
  /// Waits for a signal that only a reply on `target` can give. `who` comes before this thread.
  void await_reply_signal(const Ref<Signal>& signal, Blocker& blocker, const std::string& task,
                          const ThreadState& target, std::string_view who);
  void report_stall(const std::string& task, int target_id, std::string_view who) noexcept;

 private:
  friend class CallbackObject;
  struct Progress;
  enum class Drained { fully, but_for_own_replies, but_for_own_callback, not_in_time };

  void dispose() noexcept override;

  int slots_for_tasks() const noexcept { return std::max(0, crew_.free_slots() - startable_); }
  bool has_room(bool remote) const noexcept;
  [[noreturn]] void refuse(bool full) const;
  void enqueue(Job& job, Wakeups& wakeups) noexcept {
    queue_.push(job);
    crew_.summon(wakeups);
  }
  /// A task has stopped waiting, or a slot has come free.
  void notify_room(Section& section) noexcept { room_audience_.notify(section); }

  void hire(Section& section);
  void work(Worker& worker) noexcept;
  void run_next(Worker& worker, Section& section) noexcept;
  void run_post(Worker& worker, Callback<>& function, Section& section) noexcept;
  void run_task(Worker& worker, TaskBase& task, Section& section) noexcept;
  void run_worker_reply(TaskBase& task, Section& section) noexcept;
  void run_own_replies(Worker& worker, Section& section) noexcept;
  void count_running(Worker& worker, int change) noexcept {
    running_ += change;
    worker.running += change;
  }

  bool claim(TaskBase& task, Section& section) noexcept;
  void end_cancelled(TaskBase& task) noexcept;
  void count_outcome(TaskState outcome) noexcept;
  void publish(Ending& ending, Section& section) noexcept;
  void tidy_up(Ending& ending, Section& section) noexcept;

  int unfinished() const noexcept { return waiting_ + reserved_ + callbacks_ + running_ + ending_; }
  int replies_pending() const noexcept {
    return static_cast<int>(replies_sent_ - replies_done_.load());
  }
  bool idle() const noexcept { return unfinished() == 0 && replies_pending() == 0; }
  /// Call it whenever unfinished() or replies_pending() has fallen.
  void notify_progress(Section& section) noexcept {
    if (unfinished() == 0 || awaiting_cancellers_ > 0) notify_nearly_idle(section);
  }
  void notify_nearly_idle(Section& section) noexcept;
  Progress progress(const Blocker& blocker) noexcept;
  Drained drain(const Deadline& deadline, bool leave_own_replies);
  bool is_inside() const noexcept;
  void refuse_from_inside(std::string_view call) const;
  void close(Pending pending);
  void join();

  void report_stalled_drain();

  // Read often and written once or never.
  const ExecutorOptions options_;
  const Ref<ThreadState> home_;
  const CancelSource shutdown_source_;
  std::atomic<bool> closed_{false};  // Written under the lock.

  alignas(64) Lock lock_;
  // Every unfinished task or callback is in exactly one of these counts.
  int waiting_ = 0;    // Tasks, posted and remote ones too. The capacity bounds these...
  int reserved_ = 0;   // ...together with these.
  int callbacks_ = 0;  // Queued runs of waits, timers and work.
  int running_ = 0;
  int ending_ = 0;  // Claimed by a thread that is running user code for them.
  int awaiting_cancellers_ = 0;
  bool cancelling_ = false;         // Shut down with Pending::cancel.
  std::uint32_t replies_sent_ = 0;  // Wraps, as does replies_done_.
  std::int64_t succeeded_ = 0;
  Audience room_audience_;
  Audience idle_audience_;
  Crew crew_;
  RunQueue queue_;
  List<TaskBase> remote_tasks_;
  List<TaskExtras> undelivered_;  // The replies that have options, for a stall report to name.
  int at_work_ = 0;               // Threads that have not left work().
  int startable_ = 0;             // Those of callbacks_ that wait for nothing but a worker.
  std::int64_t failed_ = 0;
  std::int64_t cancelled_ = 0;
  std::int64_t rejected_ = 0;

  alignas(64) std::atomic<std::uint32_t> replies_done_{0};
};

/// Says, for a scope, that this worker cannot go on until a cancel callback on another thread has
/// returned. If that callback waits for idle, it then does not wait for this worker.
class AwaitingCanceller {
 public:
  explicit AwaitingCanceller(const ThreadState& canceller) noexcept
      : worker_(ThreadState::current().worker) {
    if (worker_ != nullptr) worker_->core.note_awaited_canceller(*worker_, &canceller);
  }
  AwaitingCanceller(const AwaitingCanceller&) = delete;
  AwaitingCanceller& operator=(const AwaitingCanceller&) = delete;
  ~AwaitingCanceller() {
    if (worker_ != nullptr) worker_->core.note_awaited_canceller(*worker_, nullptr);
  }

 private:
  Worker* const worker_;
};

}  // namespace spool::detail
