#pragma once

#include <cstddef>
#include <span>

namespace spool::model {

/// A stack and its registers. It may be abandoned at any point, without unwinding.
class Fiber {
 public:
  /// Stands for the calling thread's own stack.
  Fiber() noexcept = default;
  /// `entry` must not return.
  Fiber(std::span<std::byte> stack, void (*entry)()) noexcept;

  /// Call it on the running fiber. It returns when another fiber switches back.
  void switch_to(Fiber& next) noexcept;

 private:
  /// The Itanium C++ ABI's record of the exceptions that a thread is throwing and handling.
  struct Exceptions {
    void* caught = nullptr;
    unsigned uncaught = 0;
  };

  void* context_ = nullptr;
  void (*entry_)() = nullptr;
  Exceptions exceptions_;
};

}  // namespace spool::model
