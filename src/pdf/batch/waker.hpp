#pragma once

#include <chrono>
#include <optional>

#include <spool/pdf/batch.hpp>
#include <spool/spool.hpp>

#include "os/input_file.hpp"

namespace spool::pdf::batch {

/// Wakes the thread of a batch when there may be something to do: a task has ended, the list has
/// more names, or the batch is cancelled. It does not say which, so the thread checks them all.
class Waker {
 public:
  Waker(Executor& executor, const BatchOptions& options)
      : event_(options.hooks.wake.value_or(Event(Event::Reset::automatic))),
        priority_(options.priority),
        token_(options.token),
        on_cancel_(token_.on_cancel([event = event_] { event.set(); })),
        on_readable_(executor, [event = event_](WaitResult) { event.set(); }) {}

  /// The reply for a task, which may outlive the waker. It reads a failure, so that the executor
  /// does not report one as unobserved if it comes after the batch has stopped and dropped the
  /// task.
  auto reply() const {
    return [event = event_](auto& task) {
      if (task.state() == TaskState::failed) task.snapshot();
      event.set();
    };
  }
  /// Replies run on a worker, as pumping for them here would run the caller's own replies too.
  /// The token also ends a wait for room in the queue.
  TaskOptions task_options() const {
    return {.priority = priority_, .dispatch = Dispatch::worker, .token = token_};
  }

  /// Waits to be woken, or for `fd` to be readable, for a quarter of a second at most. That limit
  /// lets progress be reported during a slow page. It also finds a shutdown, which disarms the wait
  /// for `fd` without a callback. False if the executor has shut down, so that `fd` cannot be
  /// watched.
  [[nodiscard]] bool wait(std::optional<int> fd) {
    if (fd && !on_readable_.arm(spool::detail::ready(watch_.next_fd(*fd)))) return false;
    event_.wait(std::chrono::milliseconds(250));
    if (fd) on_readable_.disarm();
    return true;
  }

 private:
  Event event_;
  Priority priority_;
  CancelToken token_;
  CancelRegistration on_cancel_;
  os::StreamWatch watch_;
  Wait on_readable_;
};

template <class T>
bool has_ended(const Task<T>& task) {
  const TaskState state = task.state();
  return state != TaskState::queued && state != TaskState::running;
}

/// Cancels a task whose outcome is no longer wanted. If it has failed already, that counts as seen.
template <class T>
void give_up(std::optional<Task<T>>& task) {
  if (!task) return;
  task->cancel();
  task->snapshot();
  task.reset();
}

}  // namespace spool::pdf::batch
