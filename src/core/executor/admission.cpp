// How work gets into an executor.

#include <algorithm>
#include <string>

#include "core/executor/executor_core.hpp"

namespace spool::detail {

// A task that a free worker is about to take is not waiting. Counting it would make what fits in a
// burst depend on how fast the workers wake.
bool ExecutorCore::has_room(bool remote) const noexcept {
  if (!options_.queue_capacity) return true;
  const int capacity = *options_.queue_capacity;
  const int taken = waiting_ + reserved_;
  return remote ? taken < std::max(capacity, 1) : taken - slots_for_tasks() < capacity;
}

void ExecutorCore::refuse(bool full) const {
  const std::string executor = "spool: executor '" + options_.name + "' ";
  if (!full) throw ShutDown(executor + "has been shut down");
  throw QueueFull(executor + "is full (queue_capacity " + std::to_string(*options_.queue_capacity) +
                  "); use try_submit or submit_blocking, or raise the capacity");
}

void ExecutorCore::post(Callback<>&& function, Lane lane) {
  bool full = false;
  {
    Section section(lock_);
    if (!closed() && has_room(false)) [[likely]] {
      queue_.push(std::move(function), lane);
      ++waiting_;
      return crew_.summon(section);
    }
    ++rejected_;
    full = !closed();
  }
  refuse(full);
}

void ExecutorCore::submit(TaskBase& task, Lane lane) {
  task.core = this;
  task.lane = lane;
  task.phase = TaskBase::Phase::waiting;
  {
    Section section(lock_);
    if (!closed()) [[likely]] {
      ++waiting_;
      return enqueue(task, section);
    }
    ++rejected_;
  }
  refuse(false);
}

bool ExecutorCore::reserve(Admission admission, bool remote, const CancelToken& token) {
  enum class Answer { granted, full, shut };
  Answer answer = Answer::full;
  const auto ask = [&] {
    const Section section(lock_);
    answer = closed() ? Answer::shut : has_room(remote) ? Answer::granted : Answer::full;
    if (answer == Answer::full && admission == Admission::blocking) {
      if (!token.cancelled()) return false;
      answer = Answer::granted;  // It ends without entering the queue, and so needs no room.
    }
    if (answer == Answer::granted) {
      ++reserved_;
    } else {
      ++rejected_;
    }
    return true;
  };
  if (!ask()) {
    Blocker blocker;
    Parker& parker = blocker.thread().parker;
    const Audience::Seat seat(room_audience_, lock_, parker);
    const CancelRegistration on_cancel = token.on_cancel([&parker] {
      Wakeups wakeups;
      parker.notify(wakeups);
    });
    blocker.until(ask);
  }
  if (answer != Answer::granted && admission != Admission::or_refuse)
    refuse(answer == Answer::full);
  return answer == Answer::granted;
}

void ExecutorCore::unreserve() noexcept {
  Section section(lock_);
  --reserved_;
  notify_room(section);
  notify_progress(section);
}

void ExecutorCore::submit_reserved(TaskBase& task) noexcept {
  {
    Section section(lock_);
    --reserved_;
    // A canceller that sets the flag after this looks for the task under the lock, and finds it.
    if (!cancelling_ && cancellation_of(task) == nullptr) {
      task.phase = TaskBase::Phase::waiting;
      ++waiting_;
      return task.is(TaskBase::remote) ? remote_tasks_.push_back(task) : enqueue(task, section);
    }
    task.phase = TaskBase::Phase::ending;
    ++ending_;
    notify_room(section);
  }
  end_cancelled(task);
}

bool ExecutorCore::move_to_lane(TaskBase& task, Lane lane) noexcept {
  std::shared_ptr<RemoteOwner> owner;
  {
    const Section section(lock_);
    if (task.phase != TaskBase::Phase::waiting) return false;
    if (task.is(TaskBase::remote)) {
      task.lane = lane;
      owner = options_of(task)->remote_owner;
    } else {
      queue_.remove(task);
      task.lane = lane;
      queue_.push(task);
    }
  }
  if (owner) owner->on_priority_changed();
  return true;
}

Lane ExecutorCore::lane_of(const TaskBase& task) noexcept {
  const Section section(lock_);
  return task.lane;
}

bool ExecutorCore::start_remote(TaskBase& task) noexcept {
  Section section(lock_);
  if (task.phase == TaskBase::Phase::waiting) {
    task.phase = TaskBase::Phase::started;
    task.show(TaskState::running);
    --waiting_;
    ++running_;
    notify_room(section);
  }
  return task.phase == TaskBase::Phase::started;
}

}  // namespace spool::detail
