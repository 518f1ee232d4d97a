// The quotas of a cgroup. Windows has jobs instead, in tests/windows.

#include <gtest/gtest.h>

#include "os/quotas.hpp"
#include "support/files.hpp"

namespace spool::test {
namespace {

/// A folder that stands for the root of a machine's file system.
class Cgroups : public testing::Test {
 protected:
  void use_v2(const std::string& group, const std::string& mounted_from = "/") {
    root.write("proc/self/cgroup", "0::" + group + "\n");
    root.write("proc/self/mountinfo",
               "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
               "30 22 0:26 " +
                   mounted_from + " /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n");
  }
  void set_v2(const std::string& group, const std::string& text) {
    root.write("sys/fs/cgroup" + group + "/cpu.max", text);
  }

  /// As systemd's hybrid layout has it: with a v2 tree that has no controllers.
  void use_v1(const std::string& group) {
    root.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:" + group + "\n0::/\n");
    root.write("proc/self/mountinfo",
               "30 22 0:26 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
               "31 22 0:27 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
               "32 22 0:28 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n");
  }
  void set_v1(const std::string& group, const std::string& quota) {
    root.write("sys/fs/cgroup/cpu,cpuacct" + group + "/cpu.cfs_quota_us", quota);
    root.write("sys/fs/cgroup/cpu,cpuacct" + group + "/cpu.cfs_period_us", "100000\n");
  }

  std::optional<int> limit() const { return os::cgroup_cpu_limit(root.path()); }

  ScratchDir root;
};

TEST_F(Cgroups, AFractionIsRoundedUp) {
  use_v2("/app");
  set_v2("/app", "150000 100000\n");
  EXPECT_EQ(limit(), 2);
  set_v2("/app", "1000 100000\n");
  EXPECT_EQ(limit(), 1);
  set_v2("/app", "150000 50000\n");
  EXPECT_EQ(limit(), 3);
  use_v1("/app");
  set_v1("/app", "150000\n");
  EXPECT_EQ(limit(), 2);
}

TEST_F(Cgroups, NoLimitLeavesItToTheAffinityMask) {
  EXPECT_EQ(limit(), std::nullopt);
  use_v2("/app");
  EXPECT_EQ(limit(), std::nullopt);
  set_v2("/app", "max 100000\n");
  EXPECT_EQ(limit(), std::nullopt);
  use_v1("/app");
  set_v1("/app", "-1\n");
  EXPECT_EQ(limit(), std::nullopt);
}

TEST_F(Cgroups, TheTightestAncestorCounts) {
  use_v2("/a/b/c");
  set_v2("/a/b/c", "800000 100000\n");
  set_v2("/a/b", "max 100000\n");
  set_v2("/a", "300000 100000\n");
  EXPECT_EQ(limit(), 3);
  use_v1("/a/b");
  set_v1("/a/b", "-1\n");
  set_v1("/a", "400000\n");
  EXPECT_EQ(limit(), 4);
}

TEST_F(Cgroups, AContainerThatMountsOnlyItsOwnGroupIsUnderstood) {
  set_v2("", "200000 100000\n");
  use_v2("/");
  EXPECT_EQ(limit(), 2);
  use_v2("/docker/1f", "/docker/1f");
  EXPECT_EQ(limit(), 2);
  use_v2("/docker/1f/job:7", "/docker/1f");
  set_v2("/job:7", "100000 100000\n");
  EXPECT_EQ(limit(), 1);
}

TEST_F(Cgroups, TheRoomInMemoryIsWhatTheFullestAncestorLeaves) {
  use_v2("/pod/app");
  EXPECT_EQ(os::cgroup_memory_room(root.path()), std::nullopt);
  for (const char* none : {"max\n", "", "-1", "lots"}) {
    root.write("sys/fs/cgroup/pod/app/memory.max", none);
    EXPECT_EQ(os::cgroup_memory_room(root.path()), std::nullopt) << none;
  }
  root.write("sys/fs/cgroup/pod/app/memory.max", "8000\n");
  EXPECT_EQ(os::cgroup_memory_room(root.path()), 8000);
  root.write("sys/fs/cgroup/pod/app/memory.stat", "anon 1000\nfile 5000\nshmem 200\nanon_thp 7\n");
  EXPECT_EQ(os::cgroup_memory_room(root.path()), 6800);
  root.write("sys/fs/cgroup/pod/memory.max", "9000\n");
  root.write("sys/fs/cgroup/pod/memory.stat", "anon 4000\n");
  EXPECT_EQ(os::cgroup_memory_room(root.path()), 5000);
  root.write("sys/fs/cgroup/pod/memory.stat", "anon 9223372036854775807\nshmem 9001");
  EXPECT_EQ(os::cgroup_memory_room(root.path()), 0);
}

TEST_F(Cgroups, V1TellsOfTheMemoryLimitOfAnAncestorThatIsNotMounted) {
  root.write("proc/self/cgroup", "4:memory:/docker/1f\n3:cpu:/\n0::/\n");
  root.write("proc/self/mountinfo",
             "31 22 0:27 /docker/1f /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(os::cgroup_memory_room(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/memory/memory.stat",
             "rss 1\nhierarchical_memory_limit 8000\ntotal_cache 3000\ntotal_rss 500\n");
  EXPECT_EQ(os::cgroup_memory_room(root.path()), 7500);
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "6000\n");
  EXPECT_EQ(os::cgroup_memory_room(root.path()), 5500);
}

TEST_F(Cgroups, JunkIsNoLimit) {
  use_v2("/app");
  for (const char* junk : {"", "\n", "lots", "100000", "100000 0", "0 100000", "-5 100000",
                           "100000 -1", "99999999999999999999999 1", "\xff\xfe"}) {
    set_v2("/app", junk);
    EXPECT_EQ(limit(), std::nullopt) << junk;
  }
  set_v2("/app", "9223372036854775807 1\n");
  EXPECT_GT(limit().value_or(1'000'000), 1000);
  for (const char* junk : {"", "0", "::", "- cgroup2", "1 2 3 - cgroup2 x y\n"}) {
    root.write("proc/self/mountinfo", junk);
    EXPECT_EQ(limit(), std::nullopt) << junk;
    root.write("proc/self/cgroup", junk);
    EXPECT_EQ(limit(), std::nullopt) << junk;
  }
}

}  // namespace
}  // namespace spool::test
