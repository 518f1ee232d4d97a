#include "os/linux/worker_small_pool.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <span>
#include <vector>

namespace spool::os {
namespace {

std::vector<void*> take_all(SmallPool& pool, std::size_t size) {
  std::vector<void*> blocks;
  while (void* block = pool.allocate(size)) blocks.push_back(block);
  return blocks;
}

TEST(SmallPool, LeavesToTheCallerWhatItCannotServe) {
  const auto pool = std::make_unique<SmallPool>();
  EXPECT_EQ(pool->allocate(8), nullptr);
  pool->reserve(1 << 20);
  EXPECT_EQ(pool->allocate(0), nullptr);
  EXPECT_EQ(pool->allocate(SmallPool::max_block + 1), nullptr);
  EXPECT_TRUE(pool->owns(pool->allocate(SmallPool::max_block)));
  EXPECT_FALSE(pool->owns(nullptr));
  EXPECT_FALSE(pool->owns(pool.get()));
}

TEST(SmallPool, ReusesAllOfItsRoomAndAfterATrimForAnySize) {
  constexpr std::size_t capacity = 24 << 20;
  const auto pool = std::make_unique<SmallPool>();
  pool->reserve(capacity);
  for (const std::size_t size : {512U, 256U}) {
    for (int round = 0; round < 2; ++round) {
      const std::vector<void*> blocks = take_all(*pool, size);
      EXPECT_EQ(blocks.size(), capacity / size);
      for (void* block : blocks) pool->release(block);
    }
    pool->trim();
  }
}

// `scripts/test arm` also runs these two with pages that are larger than a slab.
TEST(SmallPool, GivesBackPagesWhoseSlabsEmptyOneByOne) {
  constexpr std::size_t size = 512;
  constexpr std::size_t slab = 16 << 10;
  const auto pool = std::make_unique<SmallPool>();
  pool->reserve(20 << 20);
  const std::vector<void*> blocks = take_all(*pool, size);
  const auto last_byte = [](void* block) -> char& { return static_cast<char*>(block)[size - 1]; };
  for (void* block : blocks) last_byte(block) = 1;
  for (const std::size_t turn : {1U, 3U, 0U, 2U}) {
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      if (i * size / slab % 4 != turn) continue;
      ASSERT_EQ(last_byte(blocks[i]), 1);
      pool->release(blocks[i]);
    }
    pool->trim();
  }
  const auto kept = std::ranges::count(blocks, 1, last_byte);
  EXPECT_EQ(kept, (16 << 20) / size);
}

TEST(SmallPool, NeverDisturbsALiveBlock) {
  const auto pool = std::make_unique<SmallPool>();
  pool->reserve(24 << 20);
  std::minstd_rand random(1);
  std::vector<std::span<char>> live;
  const auto mark = [](std::span<char> block) { return static_cast<char>(block.size() | 1U); };
  for (int round = 0; round < 6; ++round) {
    for (std::size_t size = 1; void* memory = pool->allocate(size); size = 1 + random() % 512) {
      ASSERT_EQ(reinterpret_cast<std::uintptr_t>(memory) % alignof(std::max_align_t), 0);
      ASSERT_GE(pool->size_of(memory), size);
      const auto block = live.emplace_back(static_cast<char*>(memory), size);
      std::fill(block.begin(), block.end(), mark(block));
    }
    // So few survive that both empty slabs and nearly empty ones remain.
    std::erase_if(live, [&](std::span<char> block) {
      EXPECT_TRUE(block.front() == mark(block) && block.back() == mark(block));
      if (random() % 100 == 0) return false;
      pool->release(block.data());
      return true;
    });
    if (round % 3 != 2) pool->trim();
  }
}

}  // namespace
}  // namespace spool::os
