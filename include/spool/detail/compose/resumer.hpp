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

/// A join, since a continuation could be cancelled and leave the coroutine suspended for ever.
class ResumeNode final : public ComposedNode<void> {
 public:
  explicit ResumeNode(std::coroutine_handle<> coroutine) noexcept : coroutine_(coroutine) {}
  void run_body() override { coroutine_.resume(); }

 private:
  std::coroutine_handle<> coroutine_;
};

/// `Result` is T for a temporary handle, whose result is taken, and otherwise T&.
template <class T, class Result>
class Resumer {
 public:
  explicit Resumer(Task<T> task) noexcept : task_(std::move(task)) {}

  bool await_ready() const { return chain_has_ended(TaskAccess::checked(task_)); }
  void await_suspend(std::coroutine_handle<> coroutine) const {
    const std::array<const TaskHandle*, 1> inputs{&task_};
    (new ResumeNode(coroutine))->start(start_join, Join::all_then_worker, inputs);
  }
  Result await_resume() const { return awaited_result<Result>(task_); }

 private:
  Task<T> task_;
};

}  // namespace spool::detail
