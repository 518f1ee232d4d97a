#include "pdf/batch/inputs/shard_planner.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <vector>

namespace spool::pdf::batch {
namespace {

using testing::AllOf;
using testing::Each;
using testing::Ge;
using testing::Le;

struct Plan {
  std::vector<int> pages_by_shard;
  std::vector<int> opens_by_shard;
};

/// Assigns files of so many pages, at 1 kB a page, and checks that each page falls to one shard.
Plan plan_files(const std::vector<int>& files, int shards, bool may_split = true) {
  Plan plan;
  std::vector<std::vector<int>> takers;
  std::vector<std::optional<std::uint64_t>> sizes;
  for (const int pages : files) {
    takers.emplace_back(pages, 0);
    sizes.emplace_back(500 + 1000 * pages);
  }
  for (int index = 0; index < shards; ++index) {
    ShardPlanner planner({index, shards}, may_split);
    int& pages = plan.pages_by_shard.emplace_back();
    int& opens = plan.opens_by_shard.emplace_back();
    for (std::size_t file = 0; file < files.size();) {
      const std::size_t group = std::min(planner.group_size(), files.size() - file);
      for (const Share share : planner.assign(std::span(sizes).subspan(file, group))) {
        opens += share.ours ? 1 : 0;
        for (int page = share.first; share.ours && page < files[file]; page += share.step) {
          ++takers[file][static_cast<std::size_t>(page)];
          ++pages;
        }
        ++file;
      }
    }
  }
  EXPECT_THAT(takers, Each(Each(1)));
  return plan;
}

TEST(ShardPlanner, SplitsOneLongFileEvenly) {
  EXPECT_THAT(plan_files({1000}, 7).pages_by_shard, Each(AllOf(Ge(142), Le(143))));
}

TEST(ShardPlanner, SpreadsAFewOnePageFiles) {
  EXPECT_THAT(plan_files(std::vector(12, 1), 4).pages_by_shard, Each(3));
}

TEST(ShardPlanner, AShardOfManyShortFilesOpensOnlyItsOwn) {
  const Plan plan = plan_files(std::vector(3000, 2), 8);
  EXPECT_THAT(plan.pages_by_shard, Each(750));
  EXPECT_THAT(plan.opens_by_shard, Each(375));
}

TEST(ShardPlanner, IsNotFooledByLengthsThatRepeatWithTheShards) {
  std::vector<int> files(400);
  for (std::size_t i = 0; i < files.size(); ++i) files[i] = i % 4 == 0 ? 9 : 1;
  EXPECT_THAT(plan_files(files, 4).pages_by_shard, Each(300));
}

TEST(ShardPlanner, SplitsALongFileAmongShortOnes) {
  std::vector files(201, 1);
  files[77] = 400;
  const Plan plan = plan_files(files, 4);
  EXPECT_THAT(plan.pages_by_shard, Each(150));
  EXPECT_THAT(plan.opens_by_shard, Each(51));
}

TEST(ShardPlanner, KeepsFilesWholeIfItMust) {
  EXPECT_THAT(plan_files({100, 100}, 2, false).opens_by_shard, Each(1));
}

TEST(ShardPlanner, CoversAnyMixOnceAndNearlyEvenly) {
  std::mt19937 random(11);
  std::lognormal_distribution<double> length(1.0, 1.2);
  for (int round = 0; round < 40; ++round) {
    std::vector<int> files(1 + random() % (round % 2 == 0 ? 60 : 2500));
    int total = 0;
    for (int& pages : files) total += pages = 1 + static_cast<int>(length(random));
    const int shards = 2 + static_cast<int>(random() % 9);
    EXPECT_THAT(plan_files(files, shards).pages_by_shard, Each(Le(total / shards * 5 / 4 + 8)));
  }
}

}  // namespace
}  // namespace spool::pdf::batch
