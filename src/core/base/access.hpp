#pragma once

#include <spool/spool.hpp>

namespace spool::detail {

struct Access {
  /// What a public handle refers to.
  template <class Handle>
  static auto& state(Handle& handle) noexcept {
    return handle.state_;
  }
  template <class Handle, class State>
  static Handle wrap(Ref<State> state) noexcept {
    Handle handle;
    handle.state_ = std::move(state);
    return handle;
  }
  static ExecutorCore* core(const Executor& executor) noexcept { return executor.core_; }
};

/// Dereferences a handle's state for a public call. Throws std::logic_error in a forked child.
template <class State>
State& use(const Ref<State>& state) {
  state->check();
  return *state;
}

}  // namespace spool::detail
