#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>
#include <utility>

#include <spool/detail/stepper.hpp>

namespace spool::detail {

template <class F>
concept BulkBody = CallableWith<F, std::size_t> || TakesToken<F, std::size_t>;

template <class Function>
class BulkNode final : public ComposedNode<void> {
 public:
  template <class F>
  BulkNode(std::in_place_t, F&& body) : body_(std::in_place, std::forward<F>(body)) {}

  static std::size_t run_range(TaskBase& task, std::size_t begin, std::size_t end,
                               const std::atomic<bool>& stop) {
    Function& body = *static_cast<BulkNode&>(task).body_;
    if constexpr (CallableWith<Function, std::size_t>) {
      return call_each(body, begin, end, stop);
    } else {
      return call_each(body, begin, end, stop, TokenFor<Function, std::size_t>(task.token()));
    }
  }
  void drop_body() noexcept override { body_.reset(); }

 private:
  template <class... Token>
  static std::size_t call_each(Function& body, std::size_t begin, std::size_t end,
                               const std::atomic<bool>& stop, const Token&... token) {
    static_assert(refuse_coroutine<std::invoke_result_t<Function&, std::size_t, Token...>>());
    // Relaxed: the flag carries no data.
    for (; begin != end && !stop.load(std::memory_order_relaxed); ++begin) {
      std::invoke(body, std::size_t{begin}, token...);
    }
    return begin;
  }

  std::optional<Function> body_;
};

}  // namespace spool::detail
