#pragma once

// Pascal, and some C and Fortran programs, unmask floating-point exceptions. C++ code expects them
// to be masked. So each thread's masks are switched wherever it crosses the C interface.

#include <cstdint>

namespace spool::capi {

/// Whose code a thread is running.
enum class Side : std::uint8_t {
  unknown,  ///< It has not crossed yet.
  program,
  library
};

/// Around a call from the program: masks the exceptions that it has unmasked. Scopes nest.
class LibraryScope {
 public:
  LibraryScope() noexcept;
  LibraryScope(const LibraryScope&) = delete;
  LibraryScope& operator=(const LibraryScope&) = delete;
  ~LibraryScope();

 private:
  Side outer_;
};

/// Around a call to the program: gives it the masks that it last had on this thread.
class ProgramScope {
 public:
  ProgramScope() noexcept;
  ProgramScope(const ProgramScope&) = delete;
  ProgramScope& operator=(const ProgramScope&) = delete;
  ~ProgramScope();

 private:
  Side outer_;
};

/// Inside a LibraryScope. The first callback on each of spool's threads gets the masks that the
/// program has on the calling thread, as if it had inherited them.
void share_traps_with_workers() noexcept;

template <class Function, class... Args>
auto call_program(Function function, Args... args) {
  const ProgramScope program;
  return function(args...);
}

}  // namespace spool::capi
