#pragma once

#include <cstdint>

// When a container reaches its memory limit, the kernel may end all of its processes. So by default
// the workers' limits add up to less than that. `room` is os::cgroup_memory_room(), and all sizes
// are in bytes.

namespace spool::pdf::detail {

/// How many workers fit, at least 1. `max_memory` is the option.
int workers_that_fit(std::int64_t room, std::int64_t max_memory);

/// What each worker may take. If more are asked for than fit, each still has enough for ordinary
/// pages.
std::int64_t memory_share(std::int64_t room, int workers);

}  // namespace spool::pdf::detail
