#pragma once

#include <atomic>
#include <memory>

#include <spool/detail/fork_guard.hpp>

namespace spool::detail {

/// Keeps memory that is never to be freed reachable, so that leak checkers stay quiet about it.
void keep_forever(const void* memory) noexcept;

/// The order in which per-process objects are destroyed when their library is unloaded. Each may
/// use those after it.
enum class UnloadStage { shared_executor, reactor, deadline_thread, thread_states, rest };

class PerProcessObject : public ForkGuard {
 public:
  virtual ~PerProcessObject() = default;
  /// Hands the object over, to be deleted if its shared library is unloaded.
  void delete_on_unload(UnloadStage stage) noexcept;

 private:
  static void unload() noexcept;
  PerProcessObject* next_ = nullptr;
};

/// This process's T. It is made on first use, and made anew in the child of a fork. It is never
/// destroyed at exit, so static destructors can use it.
///
/// A function-local static would not do, since a fork can catch its guard locked. Threads that race
/// each make a T, and all but one are destroyed unused.
template <class T, UnloadStage stage = UnloadStage::rest>
T& per_process() {
  struct Holder : PerProcessObject {
    T value;
  };
  static std::atomic<Holder*> instance{nullptr};

  Holder* seen = instance.load(std::memory_order_acquire);
  if (seen != nullptr && !seen->inherited()) [[likely]] {
    return seen->value;
  }
  auto made = std::make_unique<Holder>();
  if (!instance.compare_exchange_strong(seen, made.get())) return seen->value;
  made->delete_on_unload(stage);
  return made.release()->value;
}

}  // namespace spool::detail
