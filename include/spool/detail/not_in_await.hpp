#pragma once

#include <type_traits>

// In an expression with a co_await, GCC 12 builds each member of a braced temporary, and each
// capture of a lambda, on the side. It then copies the bytes in, and destroys both. The types here
// turn that into a compile error.

namespace spool::detail {

/// Correct code never destroys one.
struct NeverDestroyed {
  NeverDestroyed() noexcept {}  // NOLINT(modernize-use-equals-default): it must be a call
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
  [[__gnu__::__error__(
      "spool: GCC 12 would destroy twice the braced options, or the captures of a lambda, in a "
      "co_await of this coroutine; name the task first: auto task = ...; co_await task;")]]
#endif
  ~NeverDestroyed();
};

/// A union does not destroy its member, so only the faulty second destruction reaches
/// ~NeverDestroyed.
union AwaitTrap {
  NeverDestroyed member{};
  ~AwaitTrap() {}  // NOLINT(modernize-use-equals-default): that would be deleted
};

/// The last member of an options struct that has members with destructors. The trap is an argument
/// and not a member, which GCC 12 would destroy if a later member of an enclosing struct threw.
struct NotInAwait {
  NotInAwait(const AwaitTrap& /*trap*/ = {}) noexcept {}
  friend bool operator==(const NotInAwait&, const NotInAwait&) noexcept { return true; }
};

struct SafeInAwait {};

/// A lambda is told from other classes by having no assignment. A reference is not a temporary.
template <class F>
concept BuiltInPlace = std::is_class_v<F> && !std::is_trivially_destructible_v<F> &&
                       (std::is_aggregate_v<F> || !std::is_move_assignable_v<F>);

/// The last parameter, with the default {}, of a call that takes the user's functions as F&&.
template <class... F>
using NotInAwaitIf = std::conditional_t<(BuiltInPlace<F> || ...), NotInAwait, SafeInAwait>;

}  // namespace spool::detail
