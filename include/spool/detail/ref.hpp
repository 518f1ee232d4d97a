#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include <spool/detail/fork_guard.hpp>

namespace spool::detail {

/// State that handles share. It starts with one reference.
class Counted : public ForkGuard {
 public:
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;

  void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
  /// Fails once the last reference has gone. The caller must know that the memory has not.
  [[nodiscard]] bool try_retain() noexcept;
  void release() noexcept {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) expire();
  }
  bool shared() const noexcept { return references_.load(std::memory_order_acquire) > 1; }

 protected:
  Counted() noexcept = default;
  virtual ~Counted() = default;
  virtual void dispose() noexcept { delete this; }

 private:
  void expire() noexcept;
  std::atomic<std::uint32_t> references_{1};
};

/// Owns one reference to a Counted. T may be incomplete wherever it is not dereferenced.
template <class T>
class Ref {
 public:
  Ref() noexcept = default;
  Ref(const Ref& other) noexcept : object_(other.object_) {
    if (object_ != nullptr) object_->retain();
  }
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->release();
  }

  /// Takes over a reference that the caller owns.
  static Ref adopt(T* object) noexcept {
    Ref ref;
    ref.object_ = object;
    return ref;
  }
  static Ref share(T* object) noexcept {
    if (object != nullptr) object->retain();
    return adopt(object);
  }
  template <class... Args>
  static Ref make(Args&&... args) {
    return adopt(new T(std::forward<Args>(args)...));
  }
  /// Gives the reference up to the caller.
  T* leak() noexcept { return static_cast<T*>(std::exchange(object_, nullptr)); }

  T* get() const noexcept { return static_cast<T*>(object_); }
  T* operator->() const noexcept { return get(); }
  T& operator*() const noexcept { return *get(); }
  explicit operator bool() const noexcept { return object_ != nullptr; }
  friend bool operator==(const Ref&, const Ref&) = default;

 private:
  Counted* object_ = nullptr;
};

/// Lets the library see inside its own handles.
struct Access;

}  // namespace spool::detail
