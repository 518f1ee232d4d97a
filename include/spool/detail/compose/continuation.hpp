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

template <class F, class... Args>
concept LinkOn = CallableWith<F, Args...> || TakesToken<F, Args...>;

/// Calls the function of a link, with the link's token last if it needs one.
template <class F, class... Args>
decltype(auto) call_link(F& function, [[maybe_unused]] TaskBase& link, Args&&... args) {
  if constexpr (CallableWith<F, Args...>) {
    return std::invoke(function, std::forward<Args>(args)...);
  } else {
    return std::invoke(function, std::forward<Args>(args)..., TokenFor<F, Args...>(link.token()));
  }
}

template <class T, class Result, class... Rest>
void takes_by_value(std::function<Result(T, Rest...)>);

/// A vector of unique_ptr says that it can be copied, so there the signature has to tell.
template <class F, class T>
concept NeedsCopyOf = !Copyable<T>::value && requires(F & function) {
  detail::takes_by_value<T>(std::function{std::move(function)});
};

template <class F, class T>
concept BorrowsResult = !NeedsCopyOf<F, T> && LinkOn<F, T&>;

/// What `then` gives its function.
struct PassResult {
  static constexpr bool only_after_success = true;
  template <class F, class T>
  requires BorrowsResult<F, T>
  static decltype(auto) call(F& function, TaskBase& link, Task<T>& source) {
    return detail::call_link(function, link, source.get());
  }
  template <class F, class T>
  requires(!std::is_void_v<T> && !BorrowsResult<F, T> &&
           LinkOn<F, T>) static auto call(F& function, TaskBase& link, Task<T>& source) {
    return detail::call_link(function, link, source.take());
  }
  template <LinkOn F>
  static decltype(auto) call(F& function, TaskBase& link, Task<void>& /*source*/) {
    return detail::call_link(function, link);
  }
};

/// What `finally` gives its function.
struct PassTask {
  static constexpr bool only_after_success = false;
  template <class F, class T>
  requires LinkOn < F, Task<T>
  & > static decltype(auto) call(F& function, TaskBase& link, Task<T>& source) {
    return detail::call_link(function, link, source);
  }
};

template <class T, class Function, class Pass>
using ContinuationResult = std::decay_t<decltype(Pass::call(
    std::declval<Function&>(), std::declval<TaskBase&>(), std::declval<Task<T>&>()))>;

template <class T, class Function, class Pass,
          class Returned = ContinuationResult<T, Function, Pass>>
class ContinuationNode final : public ComposedNode<typename Unwrap<Returned>::type> {
 public:
  template <class F>
  ContinuationNode(Task<T> source, F&& function)
      : source_(std::move(source)), function_(std::in_place, std::forward<F>(function)) {
    this->traits |= TaskBase::guarded;
  }

  const Task<T>& source() const noexcept { return source_; }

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
      inner_ = Pass::call(*function_, *this, source_);
      stepper.run_next_step_inline();
      stepper.await_task(inner_, false);
    } else {
      this->set_result_from(
          [&]() -> decltype(auto) { return Pass::call(*function_, *this, source_); });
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
  static auto attach(Task<T>&& source, const Place& place, F&& function,
                     const TaskOptions& options) {
    using Function = std::decay_t<F>;
    constexpr bool callable = requires { typename ContinuationResult<T, Function, Pass>; };
    static_assert(
        callable,
        "spool: the function of then() takes T or T&, or nothing after a Task<void>; that of "
        "finally() takes Task<T>&");
    if constexpr (callable) {
      auto* node =
          new ContinuationNode<T, Function, Pass>(std::move(source), std::forward<F>(function));
      return node->start(start_continuation, node->source(), Pass::only_after_success, place,
                         options);
    }
  }

  template <class F>
  static auto then(Task<T> source, F&& function, const TaskOptions& options,
                   const Place& place = {}) {
    return attach<PassResult>(std::move(source), place, std::forward<F>(function), options);
  }
  template <class F>
  static auto finally(Task<T> source, F&& function, const TaskOptions& options,
                      const Place& place = {}) {
    return attach<PassTask>(std::move(source), place, std::forward<F>(function), options);
  }
};

}  // namespace spool::detail
