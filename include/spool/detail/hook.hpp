#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

#include <spool/detail/callback.hpp>

namespace spool::detail {

/// A std::function that refuses a function which would make a Coroutine, since nobody would run it.
template <class... Args>
class Hook : public std::function<void(Args...)> {
 public:
  using Function = std::function<void(Args...)>;

  Hook() noexcept = default;
  Hook(std::nullptr_t) noexcept {}

  template <class F>
  requires(!std::same_as<std::decay_t<F>, Hook> && CallableWith<F, Args...>)
      // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint rules it out
      Hook(F&& function)
      : Function(std::forward<F>(function)) {
    static_assert(refuse_coroutine<std::invoke_result_t<std::decay_t<F>&, Args...>>());
  }
};

}  // namespace spool::detail
