#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include <spool/detail/compose/foreign_awaiter.hpp>
#include <spool/detail/stepper.hpp>

namespace spool::detail {

template <class T>
class CoroutineCall;

/// The coroutines of one task, each awaiting the next. One loop resumes them all, so that neither a
/// call nor a return nests on the thread's stack, whether or not the compiler makes tail calls.
class CoroutineStack {
 public:
  /// Runs until the outermost coroutine is done or the task has suspended.
  void run() {
    do {
      switched_ = false;
      innermost_.resume();
    } while (switched_);
  }
  void switch_to(std::coroutine_handle<> coroutine) noexcept {
    innermost_ = coroutine;
    switched_ = true;
  }

  Stepper* stepper = nullptr;

 private:
  std::coroutine_handle<> innermost_;
  bool switched_ = false;
};

/// What spool makes for `co_await` has an overload of awaiter_for(it, CoroutineStack&).
template <class A>
concept Awaitable = requires(A&& awaited, CoroutineStack& stack) {
  awaiter_for(std::forward<A>(awaited), stack);
};

class CoroutinePromiseBase {
 public:
  std::suspend_always initial_suspend() const noexcept { return {}; }
  std::suspend_always final_suspend() const noexcept {
    if (caller) stack->switch_to(caller);
    return {};
  }
  void unhandled_exception() noexcept { error_ = std::current_exception(); }

  template <class A>
  auto await_transform(A&& awaited) const {
    if constexpr (Awaitable<A>) {
      return awaiter_for(std::forward<A>(awaited), *stack);
    } else {
      static_assert(StandardAwaitable<A>,
                    "spool: a Coroutine can await a Task, a Coroutine (a temporary, or std::move "
                    "it), delay, until, resume_on, shield, this_token or a standard awaiter");
      return ForeignAwaiter<A>(std::forward<A>(awaited), *stack->stepper);
    }
  }

  CoroutineStack* stack = nullptr;
  std::coroutine_handle<> caller;

 protected:
  void rethrow_if_failed() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::exception_ptr error_;
};

template <class T>
class CoroutinePromise : public CoroutinePromiseBase {
 public:
  Coroutine<T> get_return_object() noexcept { return Coroutine<T>(*this); }
  template <class Value = T>
  requires std::is_convertible_v<Value, T>
  void return_value(Value&& value) { value_.emplace(std::forward<Value>(value)); }
  T take() {
    rethrow_if_failed();
    return std::move(*value_);
  }

 private:
  std::optional<T> value_;
};

template <>
class CoroutinePromise<void> : public CoroutinePromiseBase {
 public:
  Coroutine<void> get_return_object() noexcept;
  void return_void() const noexcept {}
  void take() const { rethrow_if_failed(); }
};

}  // namespace spool::detail
