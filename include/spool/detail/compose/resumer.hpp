#pragma once

// Lets another library's coroutine await a Task.

#include <array>
#include <coroutine>
#include <type_traits>
#include <utility>

#include <spool/detail/stepper.hpp>

namespace spool::detail {

template <class Result, class T>
Result awaited_result(const Task<T>& task) {
  if constexpr (std::is_reference_v<Result>) {
    return task.get();
  } else {
    return task.take();
  }
}

/// Calls `function` on a worker once the task and all of its chain have ended. It makes a join,
/// since a continuation could be cancelled, and would then leave its waiter suspended for ever.
template <class F>
void call_after(const TaskHandle& task, F function) {
  const std::array<const TaskHandle*, 1> inputs{&task};
  (new TaskNode<F, NoReply, ComposedNode>(std::move(function), NoReply{}))
      ->start(start_join, Join::all_then_worker, inputs);
}

/// `Result` is T for a temporary handle, whose result is taken, and otherwise T&.
template <class T, class Result>
class Resumer {
 public:
  explicit Resumer(Task<T> task) noexcept : task_(std::move(task)) {}

  bool await_ready() const { return chain_has_ended(TaskAccess::checked(task_)); }
  void await_suspend(std::coroutine_handle<> coroutine) const { call_after(task_, coroutine); }
  Result await_resume() const { return awaited_result<Result>(task_); }

 private:
  Task<T> task_;
};

}  // namespace spool::detail
