#pragma once

namespace spool::detail {

/// For a destructor that waits. While one of these exists, the calling thread's waits run no
/// replies, since a reply might use the object that is half destroyed. Scopes nest.
class NoRepliesScope {
 public:
  NoRepliesScope() noexcept;
  NoRepliesScope(const NoRepliesScope&) = delete;
  NoRepliesScope& operator=(const NoRepliesScope&) = delete;
  ~NoRepliesScope();

  /// Whether the calling thread is in one.
  static bool is_active() noexcept;
};

}  // namespace spool::detail
