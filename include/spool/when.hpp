#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <spool/detail/copyable.hpp>
#include <spool/detail/stepper.hpp>
#include <spool/task.hpp>

namespace spool {
namespace detail {

template <class T>
using NonVoid = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <class T>
NonVoid<T> take_result(const Task<T>& task) {
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return task.take();
  }
}

template <class T>
std::vector<const TaskHandle*> handles_of(const std::vector<Task<T>>& tasks) {
  std::vector<const TaskHandle*> handles;
  handles.reserve(tasks.size());
  for (const Task<T>& task : tasks) handles.push_back(&task);
  return handles;
}

/// Holds the inputs until all have ended, and then collects their results.
template <class Result, class Inputs>
class AllNode final : public ComposedNode<Result> {
 public:
  explicit AllNode(Inputs inputs) : inputs_(std::move(inputs)) {}

  Task<Result> join() { return this->start(start_join, Join::all, handles(inputs_)); }

  void run_body() override {
    const auto inputs = handles(inputs_);
    const std::size_t failed = this->stepper()->deciding_input();
    if (failed < inputs.size()) {
      this->stepper()->forward_failure(*inputs[failed]);
    } else if constexpr (!std::is_void_v<Result>) {
      if constexpr (!Copyable<Result>::value) {
        for (const TaskHandle* input : inputs) {
          if (this->stepper()->leave_for_reply(*input)) return;
        }
      }
      this->result.emplace(collect(inputs_));
    }
  }
  void drop_body() noexcept override { inputs_ = Inputs(); }

 private:
  template <class T>
  static auto handles(const std::vector<Task<T>>& tasks) {
    return handles_of(tasks);
  }
  template <class... T>
  static auto handles(const std::tuple<Task<T>...>& tasks) {
    return std::apply(
        [](const auto&... task) { return std::array<const TaskHandle*, sizeof...(T)>{&task...}; },
        tasks);
  }

  template <class T>
  static Result collect(const std::vector<Task<T>>& tasks) {
    Result results;
    results.reserve(tasks.size());
    for (const Task<T>& task : tasks) results.push_back(task.take());
    return results;
  }
  template <class... T>
  static Result collect(const std::tuple<Task<T>...>& tasks) {
    return std::apply([](const auto&... task) { return Result{take_result(task)...}; }, tasks);
  }

  Inputs inputs_;
};

class AnyNode final : public ComposedNode<std::size_t> {
 public:
  void run_body() override { result = stepper()->deciding_input(); }
};

}  // namespace detail

/// A task that ends once all of `tasks` have, with their results in order. It gets them by take().
///
/// When one fails or is cancelled, it cancels the rest with CancelReason::superseded, and later
/// ends as that one did. Cancelling it cancels them all. It belongs to the first task's executor.
template <class T>
auto when_all(std::vector<Task<T>> tasks) {
  using Result = std::conditional_t<std::is_void_v<T>, void, std::vector<detail::NonVoid<T>>>;
  return (new detail::AllNode<Result, std::vector<Task<T>>>(std::move(tasks)))->join();
}

/// The same for tasks of different types. A Task<void> gives std::monostate.
template <class... T>
Task<std::tuple<detail::NonVoid<T>...>> when_all(Task<T>... tasks) {
  using Node = detail::AllNode<std::tuple<detail::NonVoid<T>...>, std::tuple<Task<T>...>>;
  return (new Node(std::tuple<Task<T>...>(std::move(tasks)...)))->join();
}

/// The index of the first of `tasks` to end, in any way. It cancels none of them, even if it is
/// cancelled itself, and reads no failure. Throws std::invalid_argument if there are none.
template <class T>
Task<std::size_t> when_any(const std::vector<Task<T>>& tasks) {
  const auto inputs = detail::handles_of(tasks);
  return (new detail::AnyNode)->start(detail::start_join, detail::Join::any, inputs);
}

}  // namespace spool
