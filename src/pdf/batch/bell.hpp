#pragma once

#include <optional>

#include <spool/spool.hpp>

namespace spool::pdf::batch {

/// Wakes the thread of a batch when there may be something to do: a task has ended, the list has
/// more names, or the batch is cancelled. The thread then looks for itself.
class Bell {
 public:
  Bell(Executor& executor, const CancelToken& token, Priority priority)
      : priority_(priority),
        on_cancel_(token.on_cancel([event = event_] { event.set(); })),
        on_readable_(executor, [event = event_](WaitResult) { event.set(); }) {}

  /// The reply for a task, which may outlive the bell.
  auto reply() const {
    return [event = event_](auto& /*task*/) { event.set(); };
  }
  /// Replies run on a worker, as pumping for them here would run the caller's own replies too.
  TaskOptions task_options() const { return {.priority = priority_, .dispatch = Dispatch::worker}; }

  void wait(std::optional<int> fd) {
    if (fd) on_readable_.arm(readable(*fd));
    event_.wait();
    if (fd) on_readable_.disarm();
  }

 private:
  Event event_{Event::Reset::automatic};
  Priority priority_;
  CancelRegistration on_cancel_;
  Wait on_readable_;
};

template <class T>
bool has_ended(const Task<T>& task) {
  const TaskState state = task.state();
  return state != TaskState::queued && state != TaskState::running;
}

}  // namespace spool::pdf::batch
