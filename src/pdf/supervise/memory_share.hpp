#pragma once

#include <cstdint>
#include <optional>

// When a container reaches its memory limit, the kernel may end all of its processes. So the
// workers' limits should add up to less than that. `room` is os::cgroup_memory_room(), `max_memory`
// is the option, and all sizes are in bytes.

namespace spool::pdf::detail {

/// How many workers fit, at least 1.
int workers_that_fit(std::int64_t room, std::int64_t max_memory);

/// The lower limit that takes the place of `max_memory`, if the workers cannot all have that. If
/// there are more of them than fit, each still has enough for ordinary pages.
std::optional<std::int64_t> memory_share(std::int64_t room, int workers, std::int64_t max_memory);

}  // namespace spool::pdf::detail
