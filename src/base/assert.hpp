#pragma once

#include <cstdio>
#include <cstdlib>

namespace spool::base {

#ifdef SPOOL_ASSERTIONS
inline constexpr bool assertions_on = true;
#else
inline constexpr bool assertions_on = false;
#endif

[[noreturn, gnu::cold]] inline void fail_assertion(const char* what, const char* file,
                                                   int line) noexcept {
  std::fprintf(stderr, "spool: %s:%d: assertion failed: %s\n", file, line, what);
  std::abort();
}

}  // namespace spool::base

/// For an invariant of ours. A caller's mistake throws instead, and a worker's reply is input.
/// Every build compiles the condition, and builds with tests or of type Debug evaluate it.
#define SPOOL_ASSERT(condition)                 \
  (!::spool::base::assertions_on || (condition) \
       ? static_cast<void>(0)                   \
       : ::spool::base::fail_assertion(#condition, __FILE__, __LINE__))
