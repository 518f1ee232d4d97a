#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <spool/detail/admission.hpp>
#include <spool/detail/task_node.hpp>
#include <spool/environment.hpp>
#include <spool/task.hpp>
#include <spool/timer.hpp>

namespace spool::detail {

/// Hears what the executor does to one remote task. The calls come on any thread, with no lock of
/// the core held, and may come before RemoteTask::accept has returned. They must not block.
/// The task lets go of its owner after the last of them.
class RemoteOwner {
 public:
  virtual ~RemoteOwner() = default;
  /// The task has been cancelled, started or not, and is ending. succeed() and fail() will refuse.
  virtual void on_cancelled() noexcept = 0;
  /// RemoteTask::priority() has changed.
  virtual void on_priority_changed() noexcept = 0;
  /// Follows succeed() or fail() when a worker would be free again: at once, or with
  /// Dispatch::synchronize when the reply has returned or its thread has let go.
  virtual void on_released() noexcept = 0;
};

/// The calls of RemoteTask<T> that do not depend on T. Any thread may make them.
class RemoteHandle {
 public:
  /// Turns it from queued to running, which frees its place in the queue. False if it has ended.
  /// Calling it again changes nothing.
  bool start() const;
  /// False if it had already ended. Like succeed(), it may run the user's destructors and
  /// Dispatcher::on_ready functions, and on_released(), so hold no lock.
  bool fail(std::exception_ptr error) const;
  Priority priority() const;
  /// For a producer that a synchronized reply holds, and that drops the timer once it is released.
  /// Until then the timer, on `where`, stands ready to tell the task's executor of a stall.
  Timer stall_timer(const Environment& where, std::string producer) const;
  /// For state() and cancel().
  const TaskHandle& handle() const noexcept { return handle_; }

 protected:
  static void submit(Reservation& reservation, TaskBase& task, std::shared_ptr<RemoteOwner> owner,
                     const TaskOptions& options);
  /// If true, the caller must conclude().
  bool claim() const;
  void conclude(TaskState outcome) const;

  TaskHandle handle_;
};

/// The producer's side of a Task whose work is done elsewhere, such as in another process. The
/// task obeys all of its executor's rules, but takes none of its threads, and cancelling it ends it
/// at once even when it is running. The producer must end it, or the executor never becomes idle.
template <class T>
class RemoteTask : public RemoteHandle {
  static_assert(std::is_nothrow_move_constructible_v<T>);

 public:
  /// `reply` is NoReply{} or anything invocable with Task<T>&. Empty only with or_refuse.
  template <class R>
  static std::optional<RemoteTask> accept(const ExecutorHandle& executor, Admission admission,
                                          std::shared_ptr<RemoteOwner> owner, R&& reply,
                                          const TaskOptions& options) {
    Reservation reservation(executor.core(), admission, options, true);
    if (!reservation) return std::nullopt;
    TaskBase& task = *new TaskWithReply<T, std::decay_t<R>>(std::in_place, std::forward<R>(reply));
    submit(reservation, task, std::move(owner), options);
    RemoteTask remote;
    remote.handle_ = TaskAccess::adopt<TaskHandle>(task);
    return remote;
  }

  /// The consumer's side.
  Task<T> task() const { return TaskAccess::share<Task<T>>(*TaskAccess::task(handle_)); }

  /// False if it had already ended.
  bool succeed(T value) const {
    if (!claim()) return false;
    static_cast<TaskWithResult<T>*>(TaskAccess::task(handle_))->result.emplace(std::move(value));
    conclude(TaskState::succeeded);
    return true;
  }
};

}  // namespace spool::detail
