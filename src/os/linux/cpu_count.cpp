#include "os/cpu_count.hpp"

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

bool lists_cpu(const std::string& commas) {
  return ("," + commas + ",").find(",cpu,") != std::string::npos;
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
OwnCgroups read_own_cgroups(const Path& root) {
  OwnCgroups own;
  std::ifstream file(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, path)) {
    if (controllers.empty()) own.v2 = path;
    if (lists_cpu(controllers)) own.v1 = path;
  }
  return own;
}

void tighten(std::optional<int>& limit, const Path& folder, bool v2) {
  const Words first = words_of(std::ifstream(folder / (v2 ? "cpu.max" : "cpu.cfs_quota_us")));
  const std::int64_t quota = positive_at(first, 0);
  if (quota == 0) return;
  const std::int64_t period =
      v2 ? positive_at(first, 1)
         : positive_at(words_of(std::ifstream(folder / "cpu.cfs_period_us")), 0);
  if (period == 0) return;
  const std::int64_t cpus = (quota - 1) / period + 1;
  if (cpus < limit.value_or(std::numeric_limits<int>::max())) limit = static_cast<int>(cpus);
}

}  // namespace

int affinity_cpus() noexcept {
  std::array<cpu_set_t, 8> sets{};  // Linux supports up to 8192 CPUs.
  if (::sched_getaffinity(0, sizeof sets, sets.data()) != 0) return 1;
  return std::max(1, CPU_COUNT_S(sizeof sets, sets.data()));
}

std::optional<int> cgroup_cpu_limit(const Path& root) {
  const OwnCgroups own = read_own_cgroups(root);
  std::optional<int> limit;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // "id parent device subtree mount-point options... - type source super-options"
    const std::size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    const Words mount = words_of(std::istringstream(line.substr(0, dash)));
    const Words kind = words_of(std::istringstream(line.substr(dash + 3)));
    const bool v2 = kind.front() == "cgroup2";
    const std::optional<Path>& group = v2 ? own.v2 : own.v1;
    if (mount.size() < 5 || !group || !(v2 || lists_cpu(kind.back()))) continue;

    const Path below = group->lexically_relative(unescape_mount_path(mount[3]));
    if (below.empty() || *below.begin() == "..") continue;  // The mount shows another subtree.
    Path folder = root / unescape_mount_path(mount[4]).relative_path();
    tighten(limit, folder, v2);
    for (const Path& step : below) tighten(limit, folder /= step, v2);
  }
  return limit;
}

}  // namespace spool::os
