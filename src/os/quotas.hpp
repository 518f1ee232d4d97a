#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace spool::os {

/// How many CPUs the calling thread may run on; on Windows, the process. At least 1.
int affinity_cpus() noexcept;

/// The tightest CPU quota, rounded up, of this process's cgroup (v1 or v2) and its ancestors. None
/// if there is no limit or none can be read. /proc and the cgroups are looked for below `root`.
/// On Windows it is the CPU rate cap of the process's job.
std::optional<int> cgroup_cpu_limit(const std::filesystem::path& root = "/");

/// The bytes that this process and its children may yet take before its cgroup, or an ancestor,
/// reaches its memory limit. The files that are cached count as free. None if there is no limit,
/// and on Windows, where a job that is full ends no process.
std::optional<std::int64_t> cgroup_memory_room(const std::filesystem::path& root = "/");

}  // namespace spool::os
