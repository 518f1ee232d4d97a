#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <spool/detail/callback.hpp>
#include <spool/detail/task_base.hpp>

#include "core/dispatch/frame.hpp"
#include "core/dispatch/thread_state.hpp"
#include "core/executor/section.hpp"
#include "os/thread.hpp"

namespace spool::detail {

class CancelCallback;
class Worker;
struct HeldStrand;

/// A job that is neither a task nor a posted function. It keeps the executor's counts itself.
class Runnable : public Job {
 public:
  /// It has just been taken out of the run queue.
  virtual void run(Worker& worker, Section& section) noexcept SPOOL_REQUIRES(executor_lock) = 0;
  /// For a shutdown that cancels, while it is in the run queue. It may remove itself. What it
  /// returns is called later, with no lock held.
  virtual Callback<> on_cancelling(Section& /*section*/) SPOOL_REQUIRES(executor_lock) {
    return {};
  }
  /// For this_callback::disassociate(), from inside run().
  virtual void disassociate() noexcept {}

 protected:
  Runnable() noexcept : Job(Kind::runnable) {}
  ~Runnable() = default;
};

/// One thread of an executor, and what it does. Its Link is in the list of idle workers.
class alignas(64) Worker final : public Link, public BlockingObserver {
 public:
  /// One call of a user's body or callback on this worker, which `this_callback` refers to.
  class Call {
   public:
    /// `runnable` is null for a task or a posted function.
    explicit Call(Worker& worker, Runnable* runnable = nullptr) noexcept
        : worker_(worker), runnable_(runnable), outer_(std::exchange(worker.call_, this)) {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    /// Runs the actions of on_return().
    ~Call() {
      if (!actions_.empty()) run_actions();
      worker_.call_ = outer_;
    }

    /// The one that the calling code is directly in. Throws std::logic_error.
    static Call& current(std::string_view function);
    void on_return(Callback<> action) { actions_.push_back(std::move(action)); }
    void disassociate() noexcept {
      if (runnable_ != nullptr) std::exchange(runnable_, nullptr)->disassociate();
    }

   private:
    void run_actions() noexcept;

    Worker& worker_;
    Runnable* runnable_;
    Call* const outer_;
    const Frame* const frame_ = Frame::innermost();
    std::vector<Callback<>> actions_;
  };

  Worker(ExecutorCore& its_core, bool is_spare) : core(its_core), spare(is_spare) {
    tasks.reserve(16);
  }
  /// Null if the calling thread is no worker.
  static Worker* current() noexcept;
  static Worker* of(const ThreadState& thread) noexcept {
    return static_cast<Worker*>(thread.observer);
  }

  /// The thread's body. A spare that retires deletes this object on its way out.
  void run() noexcept;
  /// Runs a task inside the present one, if it is still in this executor's queue. Of a
  /// composed task it runs one job. False if it has run nothing.
  bool run_if_waiting(TaskBase& task) noexcept;
  /// Runs a posted function that has been taken out of a queue.
  void run_post(Callback<>& function, Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  /// On its own thread: whether it is in no work, and so is about to look at the queue.
  bool is_between_jobs() const noexcept SPOOL_REQUIRES(executor_lock) {
    return running == 0 && Frame::innermost() == nullptr;
  }
  /// On its own thread, after a step: whether the next one, if queued, would come straight back.
  bool would_take_step_again() const noexcept SPOOL_REQUIRES(executor_lock);
  /// For each piece of work that begins or ends on this worker.
  void count_running(int change) noexcept SPOOL_REQUIRES(executor_lock);

  /// How many jobs it runs one inside the other. Beyond that, a spare thread brings a fresh stack.
  static constexpr int deepest = 64;

  ExecutorCore& core;
  const bool spare;
  const HeldStrand* strands = nullptr;  ///< Only its own thread uses this.

  ThreadState* state SPOOL_GUARDED_BY(executor_lock) = nullptr;
  os::Thread thread SPOOL_GUARDED_BY(executor_lock);
  /// Those that it is running, one inside the other.
  std::vector<TaskBase*> tasks SPOOL_GUARDED_BY(executor_lock);
  /// Its part of the executor's counts of running work and of steps.
  int running SPOOL_GUARDED_BY(executor_lock) = 0;
  /// The cancel callback that it waits for, if any.
  const CancelCallback* awaited_callback SPOOL_GUARDED_BY(executor_lock) = nullptr;
  /// It has been woken or started for work, and has not yet looked at the queue.
  bool waking SPOOL_GUARDED_BY(executor_lock) = true;
  /// It is in a BlockingScope.
  bool is_blocked SPOOL_GUARDED_BY(executor_lock) = false;
  /// It is idle with a time-out, after which it exits.
  bool may_retire SPOOL_GUARDED_BY(executor_lock) = false;

 private:
  void block() noexcept override;
  void unblock() noexcept override;

  void run_next(Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  void run_task(TaskBase& task, Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  void run_reply(TaskBase& task, Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  void run_own_mail(Section& section) noexcept SPOOL_REQUIRES(executor_lock);
  TaskState call_body(TaskBase& task) noexcept;

  // Only its own thread uses these.
  int blocking_depth_ = 0;
  Call* call_ = nullptr;
};

}  // namespace spool::detail
