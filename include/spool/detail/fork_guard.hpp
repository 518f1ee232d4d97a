#pragma once

#include <cstdint>

namespace spool::detail {

/// Grows by one in the child of a fork, while that has a single thread.
extern std::uint32_t fork_generation;

/// Remembers the process that made an object. In a forked child the object's threads are gone and
/// its locks may be held, so it can be neither used nor destroyed.
class ForkGuard {
 public:
  bool inherited() const noexcept { return generation_ != fork_generation; }
  /// Throws std::logic_error if inherited.
  void check() const {
    if (inherited()) refuse();
  }

 private:
  [[noreturn]] static void refuse();
  std::uint32_t generation_ = fork_generation;
};

}  // namespace spool::detail
