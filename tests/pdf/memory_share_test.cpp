// How a container's memory is divided, for more CPUs than the machine of the tests may have.

#include "pdf/supervise/memory_share.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "spool/pdf/options.hpp"

namespace spool::test {
namespace {

using pdf::detail::memory_share;
using pdf::detail::workers_that_fit;

constexpr std::int64_t in_bytes(std::int64_t mebibytes) { return mebibytes << 20; }

TEST(MemoryShare, ThereAreAsManyWorkersAsCanEachDrawAnOrdinaryPage) {
  for (const std::int64_t limit : {pdf::RendererOptions().max_memory, std::int64_t{0}}) {
    EXPECT_EQ(workers_that_fit(0, limit), 1);
    EXPECT_EQ(workers_that_fit(in_bytes(853), limit), 1);
    EXPECT_EQ(workers_that_fit(in_bytes(854), limit), 2);
    EXPECT_EQ(workers_that_fit(in_bytes(2048), limit), 4);
    EXPECT_EQ(workers_that_fit(std::numeric_limits<std::int64_t>::max(), limit),
              std::numeric_limits<int>::max());
  }
}

TEST(MemoryShare, ALowerLimitMakesRoomForMoreWorkers) {
  EXPECT_EQ(workers_that_fit(in_bytes(2048), in_bytes(128)), 12);
  EXPECT_EQ(workers_that_fit(in_bytes(2048), in_bytes(1)), 24);
}

TEST(MemoryShare, OnlyALimitThatTheWorkersCannotAllHaveIsLowered) {
  EXPECT_EQ(memory_share(in_bytes(8192), 4, in_bytes(2048)), std::nullopt);
  EXPECT_EQ(memory_share(in_bytes(8192), 4, 0), std::nullopt);
  for (const std::int64_t limit : {in_bytes(2048) + 1, in_bytes(4096), in_bytes(4096) + 1,
                                   std::numeric_limits<std::int64_t>::max()}) {
    EXPECT_EQ(memory_share(in_bytes(8192), 4, limit), in_bytes(1536)) << limit;
  }
}

TEST(MemoryShare, ACrowdedOrFullContainerStillDrawsAndRaisesNoLimit) {
  EXPECT_EQ(memory_share(in_bytes(2048), 64, in_bytes(4096)), in_bytes(320));
  EXPECT_EQ(memory_share(in_bytes(2048), 64, in_bytes(100)), std::nullopt);
  EXPECT_EQ(memory_share(0, 1, in_bytes(4096)), in_bytes(64));
}

TEST(MemoryShare, TheDefaultsNeverAddUpToMoreThanTheRoom) {
  const std::int64_t limit = pdf::RendererOptions().max_memory;
  for (std::int64_t room = in_bytes(64); room < in_bytes(1'000'000); room += room / 7) {
    for (const int cpus : {1, 2, 7, 64}) {
      const int workers = std::min(cpus, workers_that_fit(room, limit));
      EXPECT_LE(workers * memory_share(room, workers, limit).value_or(limit), room) << cpus;
    }
  }
}

}  // namespace
}  // namespace spool::test
