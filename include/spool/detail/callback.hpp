#pragma once

#include <concepts>
#include <cstddef>
#include <cstring>
#include <functional>
#include <new>
#include <type_traits>
#include <utility>

namespace spool {
template <class T>
class Coroutine;
}

namespace spool::detail {

template <class T>
inline constexpr bool is_coroutine = false;
template <class T>
inline constexpr bool is_coroutine<Coroutine<T>> = true;

/// For wherever the result of a user's function is dropped or only stored.
template <class Result>
constexpr bool refuse_coroutine() noexcept {
  static_assert(!is_coroutine<std::decay_t<Result>>,
                "spool: this would make a Coroutine and never run it; give it to Executor::spawn");
  return true;
}

template <class F, class... Args>
concept CallableWith = std::invocable < std::decay_t<F>
&, Args... > ;

/// A move-only callable. Moving it runs no user code, so it may be moved under a lock: a small,
/// trivially copyable callable is stored inline, and any other on the heap.
template <class... Args>
class Callback {
 public:
  Callback() noexcept = default;

  template <class F>
  requires(!std::same_as<std::decay_t<F>, Callback> && CallableWith<F, Args...>)
      // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint rules it out
      Callback(F&& function) {
    using Target = std::decay_t<F>;
    static_assert(refuse_coroutine<std::invoke_result_t<Target&, Args...>>());
    if constexpr (fits_inline<Target>) {
      ::new (static_cast<void*>(storage_)) Target(std::forward<F>(function));
      call_ = [](void* storage, Args... args) { std::invoke(stored<Target>(storage), args...); };
    } else {
      ::new (static_cast<void*>(storage_)) Target*(new Target(std::forward<F>(function)));
      call_ = [](void* storage, Args... args) { std::invoke(*stored<Target*>(storage), args...); };
      destroy_ = [](void* storage) { delete stored<Target*>(storage); };
    }
  }

  Callback(Callback&& other) noexcept { take(other); }
  Callback& operator=(Callback&& other) noexcept {
    if (this != &other) {
      reset();
      take(other);
    }
    return *this;
  }
  ~Callback() { reset(); }

  explicit operator bool() const noexcept { return call_ != nullptr; }
  void operator()(Args... args) { call_(storage_, args...); }

  void reset() noexcept {
    call_ = nullptr;
    if (destroy_ != nullptr) std::exchange(destroy_, nullptr)(storage_);
  }

 private:
  static constexpr std::size_t inline_size = 4 * sizeof(void*);
  static constexpr bool has_room_for(std::size_t size, std::size_t alignment) noexcept {
    return size <= inline_size && alignment <= alignof(void*);
  }
  template <class Target>
  static constexpr bool fits_inline =
      has_room_for(sizeof(Target), alignof(Target)) &&
      std::is_trivially_copy_constructible_v<Target>&& std::is_trivially_destructible_v<Target>;

  template <class Stored>
  static Stored& stored(void* storage) noexcept {
    return *std::launder(static_cast<Stored*>(storage));
  }

  void take(Callback& other) noexcept {
    call_ = std::exchange(other.call_, nullptr);
    destroy_ = std::exchange(other.destroy_, nullptr);
    std::memcpy(storage_, other.storage_, inline_size);
  }

  void (*call_)(void*, Args...) = nullptr;
  void (*destroy_)(void*) = nullptr;
  alignas(void*) std::byte storage_[inline_size]{};
};

}  // namespace spool::detail
