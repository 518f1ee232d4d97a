#pragma once

#include <atomic>
#include <memory>

#include <spool/detail/ref.hpp>

namespace spool::detail {

/// Keeps memory that is never to be freed reachable, so that leak checkers stay quiet about it.
void keep_forever(const void* memory) noexcept;

/// This process's T: made on first use, never destroyed, and made anew in the child of a fork.
/// A function-local static would not do, since a fork can catch its guard locked. Threads that race
/// each make a T, and all but one are destroyed unused.
template <class T>
T& per_process() {
  struct Holder : ForkGuard {
    T value;
  };
  static std::atomic<Holder*> instance{nullptr};

  Holder* seen = instance.load(std::memory_order_acquire);
  if (seen != nullptr && !seen->inherited()) [[likely]] {
    return seen->value;
  }
  auto made = std::make_unique<Holder>();
  if (!instance.compare_exchange_strong(seen, made.get())) return seen->value;
  if (seen != nullptr) keep_forever(seen);
  return made.release()->value;
}

}  // namespace spool::detail
