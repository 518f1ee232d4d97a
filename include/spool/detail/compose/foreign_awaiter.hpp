#pragma once

// Lets a Coroutine await what another library has made.

#include <coroutine>
#include <exception>
#include <type_traits>
#include <utility>

#include <spool/detail/stepper.hpp>

namespace spool::detail {

/// What the language would make of an awaited expression.
template <class A>
decltype(auto) standard_awaiter(A&& awaited) {
  if constexpr (requires { std::declval<A>().operator co_await(); }) {
    return std::forward<A>(awaited).operator co_await();
  } else if constexpr (requires { operator co_await(std::declval<A>()); }) {
    return operator co_await(std::forward<A>(awaited));
  } else {
    return static_cast<A&>(awaited);
  }
}

template <class A>
concept StandardAwaitable = requires(A&& awaited) {
  standard_awaiter(std::forward<A>(awaited)).await_ready();
};

/// The coroutine that the other library is given to resume, in place of ours. That only lets the
/// task's next step be scheduled, so the step still runs in its own place.
struct Waker {
  struct promise_type {
    Waker get_return_object() noexcept {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() const noexcept { return {}; }
    std::suspend_never final_suspend() const noexcept { return {}; }
    void return_void() const noexcept {}
    void unhandled_exception() const noexcept { std::terminate(); }
  };

  /// The hold goes with the frame, whether that is resumed or destroyed. It is a template
  /// because GCC 12 otherwise emits its body wherever this is included, and that needs the core.
  template <class Hold>
  static Waker make([[maybe_unused]] Hold hold, bool& dropped) {
    dropped = false;
    co_return;
  }

  std::coroutine_handle<promise_type> handle;
};

template <class A>
class ForeignAwaiter {
 public:
  ForeignAwaiter(A&& awaited, Stepper& stepper)
      : awaiter_(standard_awaiter(std::forward<A>(awaited))), stepper_(stepper) {}

  bool await_ready() { return static_cast<bool>(awaiter_.await_ready()); }

  void await_suspend(std::coroutine_handle<> /*self*/) {
    dropped_ = true;
    const auto waker = Waker::make(StepHold(stepper_, released_), dropped_).handle;
    try {
      offer(waker);
    } catch (...) {
      if (!released_) waker.destroy();
      throw;
    }
    stepper_.suspend();
  }

  decltype(auto) await_resume() {
    stepper_.check_place();
    if (dropped_) throw Cancelled(CancelReason::shutdown, "what it awaited will never resume it");
    return awaiter_.await_resume();
  }

 private:
  void offer(std::coroutine_handle<Waker::promise_type> waker) {
    using Answer = decltype(awaiter_.await_suspend(waker));
    if constexpr (std::is_same_v<std::decay_t<A>, std::suspend_always>) {
      waker.resume();  // Nobody else could, so the task only gives way to others.
    } else if constexpr (std::is_void_v<Answer>) {
      awaiter_.await_suspend(waker);
    } else if constexpr (std::is_same_v<Answer, bool>) {
      if (!awaiter_.await_suspend(waker)) waker.resume();
    } else {
      awaiter_.await_suspend(waker).resume();
    }
  }

  // If it is a reference, its object lasts until the end of the awaiting expression.
  decltype(standard_awaiter(std::declval<A>())) awaiter_;
  Stepper& stepper_;
  bool dropped_ = false;
  bool released_ = false;
};

}  // namespace spool::detail
