#pragma once

#include <chrono>
#include <optional>
#include <utility>

#include <spool/pdf/batch.hpp>
#include <spool/spool.hpp>

#include "os/input_file.hpp"

namespace spool::pdf::batch {

/// Wakes the thread of a batch when there may be something to do: a task has ended, the list has
/// more names, or the batch is cancelled. It does not say which, so the thread checks them all.
class Waker {
 public:
  /// A sleep ends after this, so that progress is reported during a slow page. That also finds a
  /// shutdown, which ends a watch without a callback.
  static constexpr std::chrono::milliseconds longest_sleep{250};

  /// It sets `wake`, an automatic event.
  Waker(Executor& executor, const BatchOptions& options, const Event& wake)
      : event_(wake),
        priority_(options.priority),
        token_(options.token),
        on_cancel_(token_.on_cancel([event = event_] { event.set(); })),
        on_readable_(executor, [event = event_](WaitResult) { event.set(); }) {}

  /// For a document's watcher, so that its tasks need no reply.
  const Event& event() const { return event_; }
  /// The reply for another task, which may outlive the waker. It reads a failure, so that the
  /// executor does not report one as unobserved if it comes after the batch has dropped the task.
  auto reply() const {
    return [event = event_](auto& task) {
      if (task.state() == TaskState::failed) task.snapshot();
      event.set();
    };
  }
  /// The token also ends a wait for room in the queue.
  TaskOptions task_options() const { return {.priority = priority_, .token = token_}; }

  /// Also wakes when `fd` is readable. False if the executor has shut down, so that it cannot.
  [[nodiscard]] bool watch(std::optional<int> fd) {
    watching_ = fd.has_value();
    return !fd || on_readable_.arm(spool::detail::ready(watch_.next_fd(*fd)));
  }
  void stop_watching() {
    if (std::exchange(watching_, false)) on_readable_.disarm();
  }
  void wait() const { event_.wait(longest_sleep); }

 private:
  Event event_;
  Priority priority_;
  CancelToken token_;
  CancelRegistration on_cancel_;
  os::StreamWatch watch_;
  Wait on_readable_;
  bool watching_ = false;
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
