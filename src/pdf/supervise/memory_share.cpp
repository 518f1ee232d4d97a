#include "pdf/supervise/memory_share.hpp"

#include <algorithm>
#include <limits>

namespace spool::pdf::detail {
namespace {

// A colour scan of an A4 page at 600 dpi takes 100 MiB decoded, and 133 MiB drawn at that size.
constexpr std::int64_t ordinary_share = std::int64_t{320} << 20;
// Enough for a page of text. With less, a container that is full for a moment would fail all pages.
constexpr std::int64_t least_share = std::int64_t{64} << 20;

// The last quarter is for this process, the results that it holds, and the workers' code.
std::int64_t room_for_workers(std::int64_t room) { return std::max(room / 4 * 3, least_share); }

}  // namespace

int workers_that_fit(std::int64_t room, std::int64_t max_memory) {
  const std::int64_t each =
      max_memory > 0 ? std::clamp(max_memory, least_share, ordinary_share) : ordinary_share;
  return static_cast<int>(
      std::clamp<std::int64_t>(room_for_workers(room) / each, 1, std::numeric_limits<int>::max()));
}

std::optional<std::int64_t> memory_share(std::int64_t room, int workers, std::int64_t max_memory) {
  if (max_memory <= room / workers) return std::nullopt;  // Also 0, which asks for no limit.
  const std::int64_t all = room_for_workers(room);
  const std::int64_t share = std::max(all / workers, std::min(all, ordinary_share));
  return share < max_memory ? std::optional(share) : std::nullopt;
}

}  // namespace spool::pdf::detail
