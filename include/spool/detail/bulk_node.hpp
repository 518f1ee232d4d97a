#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>
#include <utility>

#include <spool/detail/stepper.hpp>

namespace spool::detail {

template <class Function>
class BulkNode final : public ComposedNode<void> {
 public:
  template <class F>
  BulkNode(std::in_place_t, F&& body) : body_(std::in_place, std::forward<F>(body)) {}

  static std::size_t run_range(TaskBase& task, std::size_t begin, std::size_t end,
                               const std::atomic<bool>& stop) {
    Function& body = *static_cast<BulkNode&>(task).body_;
    // Relaxed: the flag carries no data.
    for (; begin != end && !stop.load(std::memory_order_relaxed); ++begin) {
      std::invoke(body, std::size_t{begin});
    }
    return begin;
  }
  void drop_body() noexcept override { body_.reset(); }

 private:
  std::optional<Function> body_;
};

}  // namespace spool::detail
