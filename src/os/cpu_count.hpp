#pragma once

#include <filesystem>
#include <optional>

namespace spool::os {

/// How many CPUs the calling thread may run on; on Windows, the process. At least 1.
int affinity_cpus() noexcept;

/// The tightest CPU quota, rounded up, of this process's cgroup (v1 or v2) and its ancestors. None
/// if there is no limit or none can be read. /proc and the cgroups are looked for below `root`.
/// On Windows it is the CPU rate cap of the process's job.
std::optional<int> cgroup_cpu_limit(const std::filesystem::path& root = "/");

}  // namespace spool::os
