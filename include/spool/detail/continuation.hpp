#pragma once

#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include <spool/detail/copyable.hpp>
#include <spool/detail/stepper.hpp>

namespace spool::detail {

template <class Returned>
struct Unwrap {
  using type = Returned;
};
template <class U>
struct Unwrap<Task<U>> {
  using type = U;
};

/// What `then` gives its function.
struct PassResult {
  static constexpr bool only_after_success = true;
  template <class F, class T>
  static auto call(F& function, Task<T>& source) -> std::invoke_result_t<F&, T&> {
    return std::invoke(function, source.get());
  }
  template <class F>
  static auto call(F& function, Task<void>& /*source*/) -> std::invoke_result_t<F&> {
    return std::invoke(function);
  }
};

/// What `finally` gives its function.
struct PassTask {
  static constexpr bool only_after_success = false;
  template <class F, class T>
  static auto call(F& function, Task<T>& source) -> std::invoke_result_t<F&, Task<T>&> {
    return std::invoke(function, source);
  }
};

template <class T, class Function, class Pass>
using ContinuationResult =
    std::decay_t<decltype(Pass::call(std::declval<Function&>(), std::declval<Task<T>&>()))>;

template <class T, class Function, class Pass,
          class Returned = ContinuationResult<T, Function, Pass>>
class ContinuationNode final : public ComposedNode<typename Unwrap<Returned>::type> {
 public:
  template <class F>
  ContinuationNode(Task<T> source, F&& function)
      : source_(std::move(source)), function_(std::in_place, std::forward<F>(function)) {}

  void run_body() override {
    Stepper& stepper = *this->stepper();
    if constexpr (unwraps) {
      if (inner_) {
        if (stepper.forward_failure(inner_)) return;
        if (!Copyable<typename Unwrap<Returned>::type>::value && stepper.leave_for_reply(inner_))
          return;
        return this->set_result_from([&] { return inner_.take(); });
      }
    }
    if (Pass::only_after_success && stepper.forward_failure(source_)) return;
    if constexpr (unwraps) {
      inner_ = Pass::call(*function_, source_);
      stepper.run_next_step_inline();
      stepper.await_task(inner_, false);
    } else {
      this->set_result_from([&]() -> decltype(auto) { return Pass::call(*function_, source_); });
    }
  }

  // The function and the source outlive a task that the function returned, which may use them.
  void drop_body() noexcept override {
    inner_ = {};
    function_.reset();
    source_ = {};
  }

 private:
  static constexpr bool unwraps = !std::is_same_v<typename Unwrap<Returned>::type, Returned>;
  struct Nothing {};

  Task<T> source_;
  std::optional<Function> function_;
  [[no_unique_address]] std::conditional_t<unwraps, Returned, Nothing> inner_;
};

template <class T>
struct Continuations {
  template <class Pass, class F>
  static auto attach(const Task<T>& source, const Place& place, F&& function,
                     const TaskOptions& options) {
    using Function = std::decay_t<F>;
    constexpr bool callable = requires { typename ContinuationResult<T, Function, Pass>; };
    static_assert(callable,
                  "spool: the function of then() takes T&, or nothing after a Task<void>; that of "
                  "finally() takes Task<T>&");
    if constexpr (callable) {
      auto* node = new ContinuationNode<T, Function, Pass>(source, std::forward<F>(function));
      return node->start(start_continuation, source, Pass::only_after_success, place, options);
    }
  }

  template <class F>
  static auto then(const Task<T>& source, F&& function, const Place& place = {},
                   const TaskOptions& options = {}) {
    return attach<PassResult>(source, place, std::forward<F>(function), options);
  }
  template <class F>
  static auto finally(const Task<T>& source, F&& function, const Place& place = {},
                      const TaskOptions& options = {}) {
    return attach<PassTask>(source, place, std::forward<F>(function), options);
  }
};

}  // namespace spool::detail
