#include <spool/detail/no_replies_scope.hpp>

namespace spool::detail {
namespace {
thread_local int no_replies_depth = 0;
}

NoRepliesScope::NoRepliesScope() noexcept { ++no_replies_depth; }

NoRepliesScope::~NoRepliesScope() { --no_replies_depth; }

bool NoRepliesScope::is_active() noexcept { return no_replies_depth > 0; }

}  // namespace spool::detail
