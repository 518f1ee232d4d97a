#pragma once

#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include <spool/coroutine.hpp>

namespace spool::detail {

/// The result of what spawn takes: a Coroutine<T>, or a function that returns one.
template <class C>
struct Spawned {};
template <class T>
struct Spawned<Coroutine<T>> {
  using type = T;
};
template <class F>
requires is_coroutine<std::invoke_result_t<F&>>
struct Spawned<F> : Spawned<std::invoke_result_t<F&>> {
};

template <class C>
using SpawnResult = typename Spawned<std::decay_t<C>>::type;

template <class Start, class Reply, class T = SpawnResult<Start>>
class CoroutineNode final : public ComposedNode<T, Reply> {
 public:
  template <class C, class R>
  CoroutineNode(C&& start, R&& reply)
      : ComposedNode<T, Reply>(std::in_place, std::forward<R>(reply)),
        start_(std::in_place, std::forward<C>(start)) {
    this->traits |= TaskBase::guarded;
  }

  void run_body() override {
    if (!call_) {
      stack_.stepper = this->stepper();
      if constexpr (is_coroutine<Start>) {
        call_.emplace(std::move(*start_), stack_);
      } else {
        call_.emplace(std::invoke(*start_), stack_);
      }
      call_->await_suspend({});
    }
    stack_.run();
    if (call_->await_ready()) this->set_result_from([&] { return call_->await_resume(); });
  }

  // The frame goes first, since it refers to a lambda's captures.
  void drop_body() noexcept override {
    call_.reset();
    start_.reset();
  }

 private:
  std::optional<Start> start_;
  std::optional<CoroutineCall<T>> call_;
  CoroutineStack stack_;
};

template <class C, class R>
Task<SpawnResult<C>> spawn(const Place& place, C&& coroutine, R&& reply,
                           const TaskOptions& options) {
  static_assert(std::is_constructible_v<std::decay_t<C>, C>,
                "spool: a Coroutine runs once, so std::move it into spawn");
  using Node = CoroutineNode<std::decay_t<C>, std::decay_t<R>>;
  return (new Node(std::forward<C>(coroutine), std::forward<R>(reply)))
      ->start(start_steps, place, options);
}

}  // namespace spool::detail
