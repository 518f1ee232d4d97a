#pragma once

#include <coroutine>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <spool/detail/compose/coroutine_promise.hpp>
#include <spool/detail/compose/resumer.hpp>

namespace spool {

/// The return type of a coroutine. It does nothing until it is given to Executor::spawn, or is
/// awaited by another. It can await a Task, a Coroutine, the calls below, and any standard awaiter.
///
/// While it is suspended it holds no thread. After an await it goes on in the place where it was.
/// Cancelling its task cancels the task that it is awaiting, which is still waited for. For a
/// chain, that goes for each link; one that has another handle, a reply or a group is only waited
/// for. A standard awaiter is not interrupted.
template <class T = void>
class [[nodiscard]] Coroutine {
  static_assert(!std::is_reference_v<T>, "spool: a Coroutine cannot return a reference");

 public:
  using promise_type = detail::CoroutinePromise<T>;

  Coroutine(Coroutine&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Coroutine& operator=(Coroutine other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Coroutine() {
    if (handle_) handle_.destroy();
  }

 private:
  friend promise_type;
  template <class>
  friend class detail::CoroutineCall;

  explicit Coroutine(promise_type& promise) noexcept
      : handle_(std::coroutine_handle<promise_type>::from_promise(promise)) {}

  std::coroutine_handle<promise_type> handle_;
};

namespace detail {

inline Coroutine<void> CoroutinePromise<void>::get_return_object() noexcept {
  return Coroutine<void>(*this);
}

/// Runs a coroutine on a task's stack, for its caller or for the task itself.
template <class T>
class CoroutineCall {
 public:
  CoroutineCall(Coroutine<T> callee, CoroutineStack& stack) : callee_(std::move(callee)) {
    if (!callee_.handle_) {
      throw std::logic_error("spool: this Coroutine is empty: it was awaited, spawned or moved");
    }
    callee_.handle_.promise().stack = &stack;
  }

  bool await_ready() const noexcept { return callee_.handle_.done(); }
  void await_suspend(std::coroutine_handle<> caller) const noexcept {
    callee_.handle_.promise().caller = caller;
    callee_.handle_.promise().stack->switch_to(callee_.handle_);
  }
  T await_resume() const { return callee_.handle_.promise().take(); }

 private:
  Coroutine<T> callee_;
};

/// The awaiters below suspend the whole task.
class Suspension {
 public:
  explicit Suspension(const CoroutineStack& stack) noexcept : stepper_(*stack.stepper) {}
  bool await_ready() const noexcept { return false; }

 protected:
  Stepper& stepper_;
};

/// `Result` is T for a temporary handle, whose result is taken, and otherwise T&.
template <class T, class Result>
class TaskAwaiter : public Suspension {
 public:
  TaskAwaiter(Task<T> task, bool shielded, const CoroutineStack& stack) noexcept
      : Suspension(stack), task_(std::move(task)), shielded_(shielded) {}

  bool await_ready() const { return chain_has_ended(TaskAccess::checked(task_)); }
  void await_suspend(std::coroutine_handle<> /*self*/) const {
    stepper_.await_task(task_, shielded_);
  }
  Result await_resume() const {
    stepper_.check_place();
    return awaited_result<Result>(task_);
  }

 private:
  Task<T> task_;
  bool shielded_;
};

// These have constructors because GCC 12 mishandles aggregates in a co_await expression.

template <class T>
struct Shielded {
  explicit Shielded(Task<T> its_task) noexcept : task(std::move(its_task)) {}
  Task<T> task;
};

template <class Source, class Result>
struct Until {
  Until(Source its_source, Timeout its_timeout) noexcept
      : source(std::move(its_source)), timeout(its_timeout) {}
  Source source;
  Timeout timeout;
};

struct ResumeOn {
  explicit ResumeOn(Place its_place) noexcept : place(std::move(its_place)) {}
  Place place;
};

struct ThisToken {};
struct ThisStepper {};

template <class Source, class Result>
class SourceAwaiter : public Suspension {
 public:
  SourceAwaiter(Until<Source, Result> until, const CoroutineStack& stack) noexcept
      : Suspension(stack), until_(std::move(until)) {}
  void await_suspend(std::coroutine_handle<> /*self*/) const {
    stepper_.await_source(until_.source, until_.timeout);
  }
  Result await_resume() const { return static_cast<Result>(stepper_.source_result()); }

 private:
  Until<Source, Result> until_;
};

class PlaceAwaiter : public Suspension {
 public:
  PlaceAwaiter(Place place, const CoroutineStack& stack) noexcept
      : Suspension(stack), place_(std::move(place)) {}
  void await_suspend(std::coroutine_handle<> /*self*/) const { stepper_.move_to(place_); }
  void await_resume() const { stepper_.check_place(); }

 private:
  Place place_;
};

class TokenAwaiter : public Suspension {
 public:
  using Suspension::Suspension;
  bool await_ready() const noexcept { return true; }
  void await_suspend(std::coroutine_handle<> /*self*/) const noexcept {}
  CancelToken await_resume() const { return stepper_.token(); }
};

class StepperAwaiter : public TokenAwaiter {
 public:
  using TokenAwaiter::TokenAwaiter;
  Stepper& await_resume() const noexcept { return stepper_; }
};

template <class T>
CoroutineCall<T> awaiter_for(Coroutine<T>&& callee, CoroutineStack& stack) {
  return {std::move(callee), stack};
}
template <class T>
TaskAwaiter<T, T> awaiter_for(Task<T>&& task, CoroutineStack& stack) {
  return {std::move(task), false, stack};
}
template <class T>
TaskAwaiter<T, std::add_lvalue_reference_t<T>> awaiter_for(const Task<T>& task,
                                                           CoroutineStack& stack) {
  return {task, false, stack};
}
template <class T>
TaskAwaiter<T, T> awaiter_for(Shielded<T> shielded, CoroutineStack& stack) {
  return {std::move(shielded.task), true, stack};
}
template <class Source, class Result>
SourceAwaiter<Source, Result> awaiter_for(Until<Source, Result> until, CoroutineStack& stack) {
  return {std::move(until), stack};
}
inline PlaceAwaiter awaiter_for(ResumeOn resume, CoroutineStack& stack) {
  return {std::move(resume.place), stack};
}
inline auto awaiter_for(ThisToken /*tag*/, CoroutineStack& stack) { return TokenAwaiter(stack); }
inline auto awaiter_for(ThisStepper /*tag*/, CoroutineStack& stack) {
  return StepperAwaiter(stack);
}

}  // namespace detail

/// Lets another library's coroutine await a task, and all of its chain. It goes on in a worker of
/// the task's executor, or at once if the task has ended.
template <class T>
detail::Resumer<T, T> operator co_await(Task<T>&& task) noexcept {
  return detail::Resumer<T, T>(std::move(task));
}
template <class T>
auto operator co_await(const Task<T>& task) noexcept {
  return detail::Resumer<T, std::add_lvalue_reference_t<T>>(task);
}

/// `co_await this_token` gives the CancelToken of the coroutine's task.
inline constexpr detail::ThisToken this_token{};

/// `co_await delay(10ms)` sleeps, and holds no thread. Throws Cancelled as soon as the task is.
[[nodiscard]] inline detail::Until<CancelToken, void> delay(Timeout timeout) noexcept {
  return {CancelToken(), timeout};
}

/// `co_await until(source, 1s)` gives a WaitResult, for any source that Wait::arm takes. Throws
/// Cancelled as soon as the task is, and has then consumed nothing.
template <class Source>
requires requires(const Wait& wait, const Source& source) { wait.arm(source); }
[[nodiscard]] detail::Until<Source, WaitResult> until(Source source,
                                                      Timeout timeout = Timeout::never()) noexcept {
  return {std::move(source), timeout};
}

/// `co_await resume_on(place)` goes on in an Executor, a Strand or a Dispatcher, behind what is
/// queued there. If that has been shut down or its thread has ended, the task is cancelled, and
/// this throws Cancelled on the task's own executor.
[[nodiscard]] inline detail::ResumeOn resume_on(detail::Place place) noexcept {
  return detail::ResumeOn(std::move(place));
}

/// `co_await shield(task)` waits for the task and takes its result, and never cancels it.
template <class T>
[[nodiscard]] detail::Shielded<T> shield(Task<T> task) noexcept {
  return detail::Shielded<T>(std::move(task));
}

}  // namespace spool
