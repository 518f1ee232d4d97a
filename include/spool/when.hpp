#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <spool/detail/compose/coroutine_node.hpp>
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

/// Makes a task of an input of when_all.
template <class T>
Task<T> started(Coroutine<T> coroutine, Stepper& parent) {
  return (new CoroutineNode<Coroutine<T>, NoReply>(std::move(coroutine), NoReply{}))
      ->start(start_beside, parent);
}
template <class T>
Task<T> started(Task<T> task, Stepper& /*parent*/) noexcept {
  return task;
}

template <class T>
using AllOf = std::conditional_t<std::is_void_v<T>, void, std::vector<NonVoid<T>>>;

}  // namespace detail

/// A task that ends once all of `tasks` have, with their results in order. It gets them by take().
///
/// When one fails or is cancelled, it cancels the rest with CancelReason::superseded, and later
/// ends as that one did. Cancelling it cancels them all. It waits for a whole chain, as co_await
/// does. It belongs to the first task's executor. With none, what follows it runs at once.
template <class T>
auto when_all(std::vector<Task<T>> tasks) {
  return (new detail::AllNode<detail::AllOf<T>, std::vector<Task<T>>>(std::move(tasks)))->join();
}

/// The same for tasks of different types. A Task<void> gives std::monostate.
template <class... T>
Task<std::tuple<detail::NonVoid<T>...>> when_all(Task<T>... tasks) {
  using Node = detail::AllNode<std::tuple<detail::NonVoid<T>...>, std::tuple<Task<T>...>>;
  return (new Node(std::tuple<Task<T>...>(std::move(tasks)...)))->join();
}

/// A coroutine that runs these side by side, each as a task in the place where it is awaited, and
/// joins those.
template <class T>
Coroutine<detail::AllOf<T>> when_all(std::vector<Coroutine<T>> coroutines) {
  detail::Stepper& parent = co_await detail::ThisStepper();
  std::vector<Task<T>> tasks;
  tasks.reserve(coroutines.size());
  for (Coroutine<T>& each : coroutines) tasks.push_back(detail::started(std::move(each), parent));
  auto all = when_all(std::move(tasks));
  co_return co_await std::move(all);
}

/// The same for coroutines of different types, with or without tasks among them.
template <template <class> class... Input, class... T>
requires(detail::is_coroutine<Input<T>> ||
         ...) Coroutine<std::tuple<detail::NonVoid<T>...>> when_all(Input<T>... inputs) {
  detail::Stepper& parent = co_await detail::ThisStepper();
  std::tuple<Task<T>...> tasks{detail::started(std::move(inputs), parent)...};
  auto all = std::apply([](auto&... task) { return when_all(std::move(task)...); }, tasks);
  co_return co_await std::move(all);
}

/// The index of the first of `tasks` to end, in any way. It reads no failure, and cancels them
/// only if a co_await or a when_all cancels it. Throws std::invalid_argument if there are none.
template <class T>
Task<std::size_t> when_any(const std::vector<Task<T>>& tasks) {
  const auto inputs = detail::handles_of(tasks);
  return (new detail::AnyNode)->start(detail::start_join, detail::Join::any, inputs);
}

/// The same for tasks of different types.
template <class First, class... Rest>
Task<std::size_t> when_any(const Task<First>& first, const Task<Rest>&... rest) {
  const std::array<const detail::TaskHandle*, 1 + sizeof...(Rest)> inputs{&first, &rest...};
  return (new detail::AnyNode)->start(detail::start_join, detail::Join::any, inputs);
}

}  // namespace spool
