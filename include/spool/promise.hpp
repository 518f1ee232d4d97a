#pragma once

#include <exception>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <spool/detail/stepper.hpp>
#include <spool/task.hpp>

namespace spool {

/// The failure of a task whose Promise was destroyed without being set.
class BrokenPromise : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {
struct WithReply {};

/// What the copies of one Promise share.
class PromiseState {
 public:
  PromiseState() noexcept = default;
  PromiseState(const PromiseState&) = delete;
  PromiseState& operator=(const PromiseState&) = delete;
  ~PromiseState();

  /// Throws std::logic_error for a promise that was moved from, or inherited through a fork.
  static const PromiseState& checked(const std::shared_ptr<PromiseState>& state);

  /// If true, the caller must end() the task.
  bool claim() const noexcept;
  /// It succeeds if `error` is null.
  void end(const std::exception_ptr& error) const noexcept;
  bool set_error(const std::exception_ptr& error) const;
  TaskBase& task() const noexcept { return *TaskAccess::task(handle); }

  TaskHandle handle;
};
}  // namespace detail

/// Makes a Task that your own code ends, such as the callback of another library. A copyable handle
/// that any thread may use. If the last copy goes before it is set, the task fails with
/// BrokenPromise.
///
/// An open promise is not work. It takes no room in the queue, and wait_idle() does not wait for
/// it. shutdown() cancels it once nothing else can run.
template <class T = void>
class Promise {
 public:
  /// The task's continuations run on `executor`. Throws ShutDown.
  explicit Promise(const Executor& executor) : Promise(executor, TaskOptions()) {}
  Promise(const Executor& executor, const TaskOptions& options)
      : state_(std::make_shared<detail::PromiseState>()) {
    state_->handle = (new detail::ComposedNode<T>)->start(detail::start_promise, executor, options);
  }
  /// For the C interface, which has replies in place of continuations.
  template <class Reply>
  Promise(detail::WithReply, const Executor& executor, Reply reply, const TaskOptions& options)
      : state_(std::make_shared<detail::PromiseState>()) {
    state_->handle = (new detail::ComposedNode<T, Reply>(std::in_place, std::move(reply)))
                         ->start(detail::start_promise, executor, options);
  }

  Task<T> task() const { return detail::TaskAccess::share<Task<T>>(state().task()); }
  /// Cancelled when the task is. Cancelling ends the task at once, so this only says to stop work.
  CancelToken token() const { return state().task().token(); }

  /// The first setting wins. False, with `value` unmoved, if the task has ended or been cancelled.
  /// It may run destructors of yours, so hold no lock.
  template <class Value = T>
  requires std::is_constructible_v<T, Value>
  bool set_value(Value&& value) const {
    return set([&](auto& node) { node.result.emplace(std::forward<Value>(value)); });
  }
  bool set_value() const requires std::is_void_v<T> {
    return set([](auto& /*node*/) {});
  }
  /// A Cancelled ends the task as cancelled. Throws std::invalid_argument if `error` is null.
  bool set_error(const std::exception_ptr& error) const { return state().set_error(error); }

 private:
  const detail::PromiseState& state() const { return detail::PromiseState::checked(state_); }

  template <class Store>
  bool set(Store store) const {
    const detail::PromiseState& shared = state();
    if (!shared.claim()) return false;
    std::exception_ptr error;
    try {
      store(static_cast<detail::TaskWithResult<T>&>(shared.task()));
    } catch (...) {
      error = std::current_exception();
    }
    shared.end(error);
    return true;
  }

  std::shared_ptr<detail::PromiseState> state_;
};

}  // namespace spool
