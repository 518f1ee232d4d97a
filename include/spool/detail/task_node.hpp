#pragma once

#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include <spool/cancel.hpp>
#include <spool/detail/callback.hpp>
#include <spool/detail/task_base.hpp>
#include <spool/task.hpp>

namespace spool::detail {

struct NoReply {};

#ifdef __cpp_lib_jthread
using StopToken = std::stop_token;
#else
using StopToken = CancelToken;
#endif

/// The kind of token that a function takes after `Args`. A CancelToken converts to either.
template <class F, class... Args>
using TokenFor = std::conditional_t<CallableWith<F, Args..., CancelToken>, CancelToken, StopToken>;

template <class F, class... Args>
concept TakesToken = CallableWith<F, Args..., TokenFor<F, Args...>>;

template <class F>
concept Body = TakesToken<F> || CallableWith<F>;

template <Body F>
using ResultOf = std::decay_t<
    typename std::conditional_t<TakesToken<F>, std::invoke_result<std::decay_t<F>&, TokenFor<F>>,
                                std::invoke_result<std::decay_t<F>&>>::type>;

template <class R, class F>
concept ReplyTo = CallableWith < R,
        Task<ResultOf<F>>
& > ;

/// A posted body, with the token that `get_token` gives if the body takes one.
template <Body F, class GetToken>
Callback<> to_post(F&& body, GetToken get_token) {
  if constexpr (CallableWith<F>) {
    return std::forward<F>(body);
  } else {
    return [call = std::forward<F>(body), token = get_token()]() mutable {
      static_assert(refuse_coroutine<ResultOf<F>>());
      call(TokenFor<F>(std::move(token)));
    };
  }
}

struct TaskAccess {
  /// Takes over a handle's share that the caller owns.
  template <class Handle>
  static Handle adopt(TaskBase& task) noexcept {
    Handle handle;
    handle.task_ = &task;
    return handle;
  }
  template <class Handle>
  static Handle share(TaskBase& task) noexcept {
    task.life.add_handle();
    return adopt<Handle>(task);
  }
  /// Throws std::logic_error if the handle is empty or was inherited through a fork.
  static TaskBase& checked(const TaskHandle& handle);
  /// TaskSnapshot::cancellation, without marking a failure as seen.
  static std::optional<Cancellation> cancellation(const TaskHandle& handle);
  static TaskBase* task(const TaskHandle& handle) noexcept { return handle.task_; }
};

template <class T, class Reply>
class TaskWithReply : public TaskWithResult<T> {
  static_assert(refuse_coroutine<std::invoke_result_t<Reply&, Task<T>&>>());

 public:
  template <class R>
  TaskWithReply(std::in_place_t, R&& reply)
      : TaskWithResult<T>(true), reply_(std::in_place, std::forward<R>(reply)) {}

  void run_reply() final {
    auto handle = TaskAccess::share<Task<T>>(*this);
    std::invoke(*reply_, handle);
  }
  void drop_reply() noexcept final { reply_.reset(); }

 private:
  std::optional<Reply> reply_;
};

template <class T>
class TaskWithReply<T, NoReply> : public TaskWithResult<T> {
 public:
  TaskWithReply(std::in_place_t, NoReply) noexcept : TaskWithResult<T>(false) {}
};

/// A task's state, result, reply and body, in one allocation.
template <class Function, class Reply, template <class, class> class Base = TaskWithReply>
class TaskNode final : public Base<ResultOf<Function>, Reply> {
 public:
  template <class F, class R>
  TaskNode(F&& body, R&& reply)
      : Base<ResultOf<Function>, Reply>(std::in_place, std::forward<R>(reply)),
        body_(std::in_place, std::forward<F>(body)) {}

  void run_body() override {
    if constexpr (std::is_void_v<ResultOf<Function>>) {
      call();
    } else {
      this->result.emplace(call());
    }
  }
  void drop_body() noexcept override { body_.reset(); }

 private:
  decltype(auto) call() {
    if constexpr (TakesToken<Function>) {
      return std::invoke(*body_, TokenFor<Function>(this->token()));
    } else {
      return std::invoke(*body_);
    }
  }

  std::optional<Function> body_;
};

}  // namespace spool::detail
