#include "pdf/batch/inputs/shard_planner.hpp"

#include <algorithm>

#include "base/assert.hpp"

namespace spool::pdf::batch {
namespace {

/// Up to this many inputs are all split, which is the most even, as opening so few costs little.
constexpr std::size_t few_inputs = 32;

/// An input is split if it has over a quarter of one shard's bytes, so at most 4 N in a group are.
constexpr std::uint64_t parts_of_a_share = 4;

}  // namespace

std::size_t ShardPlanner::group_size() const {
  return std::max<std::size_t>(1024, 64 * static_cast<std::size_t>(shard_.count));
}

std::vector<Share> ShardPlanner::assign(std::span<const std::optional<std::uint64_t>> sizes) {
  SPOOL_ASSERT(sizes.size() <= group_size());
  const auto count = static_cast<std::uint64_t>(shard_.count);
  const auto index = static_cast<std::uint64_t>(shard_.index);
  const bool split_all = sizes.size() <= few_inputs && split_so_far_ + whole_so_far_ == 0;
  std::uint64_t total = 0;
  for (const auto& size : sizes) total += size.value_or(0);

  std::vector<Share> shares(sizes.size());
  std::vector<std::size_t> whole;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (may_split_ && (split_all || !sizes[i] || *sizes[i] > total / (parts_of_a_share * count))) {
      // Each starts at the next shard, or all first pages would fall to shard 0.
      const std::uint64_t start = split_so_far_++ % count;
      shares[i] = {.first = static_cast<int>((index + count - start) % count),
                   .step = shard_.count};
    } else {
      whole.push_back(i);
    }
  }
  std::stable_sort(whole.begin(), whole.end(),
                   [&](std::size_t a, std::size_t b) { return sizes[a] > sizes[b]; });
  for (const std::size_t i : whole) {
    const std::uint64_t turn = whole_so_far_++ % (2 * count);
    shares[i].ours = index == (turn < count ? count - 1 - turn : turn - count);
  }
  return shares;
}

}  // namespace spool::pdf::batch
