#pragma once

#include <spool/detail/fork_guard.hpp>

namespace spool {

namespace detail {
class BlockingObserver;
}

/// Put one around a blocking call that spool cannot see, such as read() or std::future::get. On a
/// worker, a spare thread takes the worker's place until the scope ends; elsewhere it does nothing.
/// Scopes nest. The blocking calls of spool need none.
class BlockingScope {
 public:
  BlockingScope() noexcept;
  BlockingScope(const BlockingScope&) = delete;
  BlockingScope& operator=(const BlockingScope&) = delete;
  ~BlockingScope();

 private:
  detail::BlockingObserver* observer_;
  detail::ForkGuard fork_guard_;
};

}  // namespace spool
