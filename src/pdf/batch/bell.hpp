#pragma once

#include <chrono>
#include <optional>

#include <spool/spool.hpp>

namespace spool::pdf::batch {

/// Wakes the thread of a batch when there may be something to do: a task has ended, the list has
/// more names, or the batch is cancelled. The thread then looks for itself.
class Bell {
 public:
  Bell(Executor& executor, const CancelToken& token, Priority priority)
      : priority_(priority),
        token_(token),
        on_cancel_(token.on_cancel([event = event_] { event.set(); })),
        on_readable_(executor, [event = event_](WaitResult) { event.set(); }) {}

  /// The reply for a task, which may outlive the bell.
  auto reply() const {
    return [event = event_](auto& /*task*/) { event.set(); };
  }
  /// Replies run on a worker, as pumping for them here would run the caller's own replies too.
  /// The token also ends a wait for room in the queue.
  TaskOptions task_options() const {
    return {.priority = priority_, .dispatch = Dispatch::worker, .token = token_};
  }

  /// False if the executor has shut down, so that `fd` cannot be watched.
  [[nodiscard]] bool wait(std::optional<int> fd) {
    if (!fd) return event_.wait();
    if (!on_readable_.arm(readable(*fd))) return false;
    // A shutdown disarms the wait and tells nobody, so the next arming has to find out.
    event_.wait(std::chrono::milliseconds(250));
    on_readable_.disarm();
    return true;
  }

 private:
  Event event_{Event::Reset::automatic};
  Priority priority_;
  CancelToken token_;
  CancelRegistration on_cancel_;
  Wait on_readable_;
};

template <class T>
bool has_ended(const Task<T>& task) {
  const TaskState state = task.state();
  return state != TaskState::queued && state != TaskState::running;
}

}  // namespace spool::pdf::batch
