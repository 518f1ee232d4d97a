#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include <spool/cancel.hpp>
#include <spool/detail/fork_guard.hpp>
#include <spool/detail/job.hpp>
#include <spool/detail/task_life.hpp>
#include <spool/detail/task_phase.hpp>
#include <spool/enums.hpp>

namespace spool::detail {

class Canceller;
class Stepper;
class ExecutorCore;
struct TaskExtras;

/// The part of a task that does not depend on its types. What few tasks need is in TaskExtras.
/// Once the task has ended, it is the mail that carries its reply.
class TaskBase : public Mail {
 public:
  enum Trait : std::uint8_t {
    has_reply = 1,
    has_options = 2,   // Its extras were filled in before it was queued.
    synchronized = 4,  // Dispatch::synchronize.
    remote = 8,        // It runs on none of the executor's threads.
    composed = 16,     // It has a stepper().
    guarded = 32,      // TaskOptions::reply_while guards its steps.
  };

  TaskBase(const TaskBase&) = delete;
  TaskBase& operator=(const TaskBase&) = delete;

  virtual void run_body() {}
  virtual void drop_body() noexcept {}
  virtual void run_reply() {}
  virtual void drop_reply() noexcept {}
  virtual Stepper* stepper() const noexcept { return nullptr; }
  /// Its token has been cancelled. Ends it if it has not started, which runs user code.
  virtual void on_cancel(Canceller& canceller) noexcept;

  bool deliver(const Mailbox& mailbox, bool run) noexcept final;
  bool belongs_to(const void* owner) const noexcept final;
  void release_sender() noexcept final;

  void release(TaskLife::Share share) noexcept {
    if (life.drop(share)) destroy();
  }
  /// Reports a failure that nobody has read, and deletes the task.
  void destroy() noexcept;
  bool is(Trait trait) const noexcept { return (traits & trait) != 0; }
  CancelToken token();

  TaskPhase phase;
  std::uint8_t traits;               // Fixed before the task is queued.
  std::atomic<bool> replied{false};  // The reply has run or been dropped.
  std::atomic<bool> taken{false};    // The result has been moved out.
  TaskLife life;
  ForkGuard fork_guard;
  ExecutorCore* core = nullptr;  // Dangles once the task has finished: see ExecutorCore::of.
  std::atomic<TaskExtras*> extras{nullptr};

 protected:
  explicit TaskBase(bool with_reply) noexcept
      : Mail(Kind::task), traits(with_reply ? has_reply : 0), life(with_reply) {}
  virtual ~TaskBase();
};

/// Keeps a task alive for spool's own use. Unlike a handle, it does not say that anyone wants the
/// result, so it stops neither take() from moving that nor a chain from cancelling the task.
class TaskPin {
 public:
  TaskPin() noexcept = default;
  explicit TaskPin(TaskBase& task) noexcept : task_(&task) { task.life.add_pin(); }
  TaskPin(TaskPin&& other) noexcept : task_(std::exchange(other.task_, nullptr)) {}
  TaskPin& operator=(TaskPin other) noexcept {
    std::swap(task_, other.task_);
    return *this;
  }
  ~TaskPin() {
    if (task_ != nullptr) task_->release(TaskLife::pin);
  }

  explicit operator bool() const noexcept { return task_ != nullptr; }
  TaskBase* get() const noexcept { return task_; }

 private:
  TaskBase* task_ = nullptr;
};

template <class T>
class TaskWithResult : public TaskBase {
  static_assert(refuse_coroutine<T>());

 public:
  std::optional<T> result;

 protected:
  using TaskBase::TaskBase;
};

template <>
class TaskWithResult<void> : public TaskBase {
 protected:
  using TaskBase::TaskBase;
};

}  // namespace spool::detail
