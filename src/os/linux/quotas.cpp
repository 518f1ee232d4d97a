#include "os/quotas.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

namespace spool::os {
namespace {

using Path = std::filesystem::path;
using Words = std::vector<std::string>;

Words words_of(std::istream&& stream) {
  return {std::istream_iterator<std::string>(stream), std::istream_iterator<std::string>()};
}

bool lists_controller(const std::string& commas, const std::string& controller) {
  return ("," + commas + ",").find("," + controller + ",") != std::string::npos;
}

/// 0 for "max", "-1" and junk alike.
std::int64_t positive_at(const Words& words, std::size_t index) {
  if (index >= words.size()) return 0;
  const std::string& word = words[index];
  std::int64_t value = 0;
  const char* end = std::from_chars(word.data(), word.data() + word.size(), value).ptr;
  return end == word.data() + word.size() ? std::max<std::int64_t>(value, 0) : 0;
}

/// mountinfo writes a space, tab, newline or backslash as three octal digits after a backslash.
Path unescape_mount_path(const std::string& field) {
  std::string path;
  for (std::size_t i = 0; i < field.size(); ++i) {
    unsigned char byte = 0;
    if (field[i] == '\\' && i + 3 < field.size() &&
        std::from_chars(&field[i + 1], &field[i + 4], byte, 8).ptr == &field[i + 4]) {
      path += static_cast<char>(byte);
      i += 3;
    } else {
      path += field[i];
    }
  }
  return path;
}

struct OwnCgroups {
  std::optional<Path> v1;
  std::optional<Path> v2;
};

/// Each line is "id:controllers:path", with no controllers for v2.
OwnCgroups read_own_cgroups(const Path& root, const std::string& controller) {
  OwnCgroups own;
  std::ifstream file(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, path)) {
    if (controllers.empty()) own.v2 = path;
    if (lists_controller(controllers, controller)) own.v1 = path;
  }
  return own;
}

struct Cgroup {
  Words read(const char* file) const { return words_of(std::ifstream(folder / file)); }

  Path folder;
  bool v2 = false;
};

/// This process's cgroup, and those of its ancestors that are mounted.
std::vector<Cgroup> cgroups_with(const std::string& controller, const Path& root) {
  const OwnCgroups own = read_own_cgroups(root, controller);
  std::vector<Cgroup> found;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // "id parent device subtree mount-point options... - type source super-options"
    const std::size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    const Words mount = words_of(std::istringstream(line.substr(0, dash)));
    const Words kind = words_of(std::istringstream(line.substr(dash + 3)));
    const bool v2 = kind.front() == "cgroup2";
    const std::optional<Path>& group = v2 ? own.v2 : own.v1;
    if (mount.size() < 5 || !group || !(v2 || lists_controller(kind.back(), controller))) continue;

    const Path below = group->lexically_relative(unescape_mount_path(mount[3]));
    if (below.empty() || *below.begin() == "..") continue;  // The mount shows another subtree.
    Path folder = root / unescape_mount_path(mount[4]).relative_path();
    found.push_back({folder, v2});
    for (const Path& step : below) {
      if (step != ".") found.push_back({folder /= step, v2});
    }
  }
  return found;
}

std::optional<int> cpu_limit_of(const Cgroup& group) {
  const Words first = group.read(group.v2 ? "cpu.max" : "cpu.cfs_quota_us");
  const std::int64_t quota = positive_at(first, 0);
  if (quota == 0) return std::nullopt;
  const std::int64_t period =
      group.v2 ? positive_at(first, 1) : positive_at(group.read("cpu.cfs_period_us"), 0);
  if (period == 0) return std::nullopt;
  const std::int64_t cpus = (quota - 1) / period + 1;
  if (cpus >= std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(cpus);
}

std::optional<std::int64_t> memory_room_of(const Cgroup& group) {
  // In bytes. v1 writes "no limit" as the largest number of whole pages.
  constexpr std::int64_t unlimited = std::int64_t{1} << 62;
  std::int64_t limit =
      positive_at(group.read(group.v2 ? "memory.max" : "memory.limit_in_bytes"), 0);
  if (limit == 0) return std::nullopt;
  const Words statistics = group.read("memory.stat");
  const auto statistic = [&](const char* name) {
    const auto at = std::ranges::find(statistics, name) - statistics.begin();
    return positive_at(statistics, static_cast<std::size_t>(at) + 1);
  };
  // Only v1 tells of the ancestors that a container cannot see.
  if (const std::int64_t above = statistic("hierarchical_memory_limit"); above > 0) {
    limit = std::min(limit, above);
  }
  if (limit >= unlimited) return std::nullopt;
  const std::int64_t own = std::min(limit, statistic(group.v2 ? "anon" : "total_rss"));
  const std::int64_t shared = std::min(limit, statistic(group.v2 ? "shmem" : "total_shmem"));
  return std::max<std::int64_t>(limit - own - shared, 0);
}

template <class Number>
std::optional<Number> least_of(const std::vector<Cgroup>& groups,
                               std::optional<Number> (*read)(const Cgroup&)) {
  std::optional<Number> least;
  for (const Cgroup& group : groups) {
    if (const auto own = read(group)) least = std::min(*own, least.value_or(*own));
  }
  return least;
}

}  // namespace

int affinity_cpus() noexcept {
  std::array<cpu_set_t, 8> sets{};  // Linux supports up to 8192 CPUs.
  if (::sched_getaffinity(0, sizeof sets, sets.data()) != 0) return 1;
  return std::max(1, CPU_COUNT_S(sizeof sets, sets.data()));
}

std::optional<int> cgroup_cpu_limit(const Path& root) {
  return least_of(cgroups_with("cpu", root), cpu_limit_of);
}

std::optional<std::int64_t> cgroup_memory_room(const Path& root) {
  return least_of(cgroups_with("memory", root), memory_room_of);
}

}  // namespace spool::os
