#pragma once

#include <exception>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include <spool/cancel.hpp>
#include <spool/detail/copyable.hpp>
#include <spool/detail/not_in_await.hpp>
#include <spool/detail/task_base.hpp>
#include <spool/enums.hpp>
#include <spool/task_options.hpp>
#include <spool/timeout.hpp>

namespace spool {

struct TaskSnapshot {
  TaskState state = TaskState::queued;
  /// Set once cancellation was asked for, even if the task then succeeded or failed.
  std::optional<Cancellation> cancellation{};
  /// What a failed task threw.
  std::exception_ptr error{};
  /// What its reply threw.
  std::exception_ptr reply_error{};
};

namespace detail {
class Place;
template <class T>
struct Continuations;

/// The calls of Task<T> that do not depend on T.
class TaskHandle {
 public:
  TaskHandle() noexcept = default;
  TaskHandle(const TaskHandle& other) noexcept : task_(other.task_) {
    if (task_ != nullptr) task_->life.add_handle();
  }
  TaskHandle(TaskHandle&& other) noexcept : task_(std::exchange(other.task_, nullptr)) {}
  TaskHandle& operator=(TaskHandle other) noexcept {
    std::swap(task_, other.task_);
    return *this;
  }
  ~TaskHandle() {
    if (task_ != nullptr) task_->release(TaskLife::handle);
  }

  /// False for a default or moved-from handle, whose other calls throw std::logic_error.
  explicit operator bool() const noexcept { return task_ != nullptr; }

  /// Blocks until the outcome is fixed and the reply queued. False on time-out. With no time-out, a
  /// worker runs the task itself if it is in its queue, and a cycle throws DeadlockError. After a
  /// cancelled continuation it waits for the earlier links, and cancels those that only the chain
  /// holds. It throws Cancelled if a cancelling close of the caller's group has run inside it.
  bool wait(Timeout timeout = Timeout::never()) const;

  /// Ends a waiting task at once. A running one is only asked, through its token, and ends as
  /// cancelled if it throws Cancelled. Never waits and runs no reply. False if the task had already
  /// ended or been cancelled.
  bool cancel(CancelReason reason = CancelReason::user, std::string_view message = {}) const;

  /// Moves a waiting task to the back of that lane. False if it is no longer waiting.
  bool set_priority(Priority priority) const;

  TaskState state() const;
  TaskSnapshot snapshot() const;

  friend bool operator==(const TaskHandle&, const TaskHandle&) = default;

 protected:
  /// Waits, and throws unless there is a result.
  void await_result() const {
    if (task_ == nullptr || !task_->life.settled() ||
        task_->phase.state() != TaskState::succeeded ||
        task_->taken.load(std::memory_order_relaxed) || task_->fork_guard.inherited()) {
      await_result_slowly();
    }
  }
  /// Claims the result if nobody else can ask for it.
  bool claim_unshared_result() const;
  /// Claims the result once the reply is done with it.
  void claim_result() const;

  TaskBase* task_ = nullptr;

 private:
  friend struct TaskAccess;
  void await_result_slowly() const;
};
}  // namespace detail

/// A copyable handle to a submitted task. Any thread may use it, and it may outlive the executor.
/// Dropping it cancels nothing. A failure that nobody reads goes to ExecutorOptions::on_unobserved.
/// It also has wait(), cancel(), set_priority(), state() and snapshot(), declared above.
template <class T>
class Task : public detail::TaskHandle {
 public:
  /// Waits, then gives the result, which lives as long as any handle. Rethrows what the task threw,
  /// or throws Cancelled.
  ///
  /// Synchronized replies run meanwhile. If one assigns to this handle, the result is the new
  /// task's. If one may destroy the handle, call get() or take() on a copy.
  std::add_lvalue_reference_t<T> get() const& {
    await_result();
    if constexpr (!std::is_void_v<T>) return result();
  }
  /// On a temporary it is take(), so that nothing dangles.
  T get() const&& { return take(); }

  /// Waits, then gives the result as a value: copied while another handle or a pending reply could
  /// still ask for it, and otherwise moved. After a move, get() and take() throw std::logic_error.
  ///
  /// A result that cannot be copied is moved by the reply or after it. So this waits for the reply
  /// too, and throws DeadlockError if the reply needs this thread to pump first.
  T take() const {
    await_result();
    if constexpr (std::is_void_v<T>) {
      return;
    } else if constexpr (!detail::Copyable<T>::value) {
      claim_result();
      return std::move(result());
    } else {
      if (!std::is_trivially_copyable_v<T> && claim_unshared_result()) return std::move(result());
      return result();
    }
  }

  /// A task that calls `function` with this one's result, once that is there. The function gets a
  /// T&, or if it needs to own the value, what take() gives. A CancelToken or std::stop_token may
  /// follow. If it returns a Task, the new task waits for that one and takes its result. After a
  /// failure or a cancellation the function is skipped, and the new task ends the same way.
  ///
  /// It runs on this task's strand or executor, or in `place`: an Executor, a Strand or a
  /// Dispatcher. It has this task's group and priority, unless the options give others. It
  /// needs no room in the queue, and throws ShutDown only if the executor has finished shutting
  /// down. Cancelling it leaves this task alone, until something waits for the chain.
  ///
  /// Called on a temporary, it takes the handle, so that only the chain holds this task.
  template <class F>
  auto then(F&& function, const TaskOptions& options = TaskOptions(),
            detail::NotInAwaitIf<F> = {}) const& {
    return detail::Continuations<T>::then(*this, std::forward<F>(function), options);
  }
  template <class F>
  auto then(F&& function, const TaskOptions& options = TaskOptions(),
            detail::NotInAwaitIf<F> = {}) && {
    return detail::Continuations<T>::then(std::move(*this), std::forward<F>(function), options);
  }
  template <class F>
  auto then(const detail::Place& place, F&& function, const TaskOptions& options = TaskOptions(),
            detail::NotInAwaitIf<F> = {}) const& {
    return detail::Continuations<T>::then(*this, std::forward<F>(function), options, place);
  }
  template <class F>
  auto then(const detail::Place& place, F&& function, const TaskOptions& options = TaskOptions(),
            detail::NotInAwaitIf<F> = {}) && {
    return detail::Continuations<T>::then(std::move(*this), std::forward<F>(function), options,
                                          place);
  }

  /// As then(), but `function` takes the Task<T>&, and runs however this task ends. A co_await, a
  /// when_all or a shutdown that cancels the chain leaves it to run after the earlier links.
  template <class F>
  auto finally(F&& function, const TaskOptions& options = TaskOptions(),
               detail::NotInAwaitIf<F> = {}) const& {
    return detail::Continuations<T>::finally(*this, std::forward<F>(function), options);
  }
  template <class F>
  auto finally(F&& function, const TaskOptions& options = TaskOptions(),
               detail::NotInAwaitIf<F> = {}) && {
    return detail::Continuations<T>::finally(std::move(*this), std::forward<F>(function), options);
  }
  template <class F>
  auto finally(const detail::Place& place, F&& function, const TaskOptions& options = TaskOptions(),
               detail::NotInAwaitIf<F> = {}) const& {
    return detail::Continuations<T>::finally(*this, std::forward<F>(function), options, place);
  }
  template <class F>
  auto finally(const detail::Place& place, F&& function, const TaskOptions& options = TaskOptions(),
               detail::NotInAwaitIf<F> = {}) && {
    return detail::Continuations<T>::finally(std::move(*this), std::forward<F>(function), options,
                                             place);
  }

 private:
  auto& result() const { return *static_cast<detail::TaskWithResult<T>*>(task_)->result; }
};

}  // namespace spool
