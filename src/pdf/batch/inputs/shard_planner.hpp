#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/inputs/input.hpp"

namespace spool::pdf::batch {

/// Decides which shard makes which page. It uses only the order and the sizes of the inputs, so
/// that shards agree without contact, and without opening each other's files.
///
/// It takes the inputs in groups. An input that is a large part of its group is split: every shard
/// opens it and takes every Nth page. Each of the others goes whole to one shard. They are assigned
/// largest first, to shards N-1 down to 0 and then 0 up to N-1, which evens out number and bytes.
class ShardPlanner {
 public:
  /// Without `may_split` all go whole, as they must where an input's pages share one file.
  ShardPlanner(Shard shard, bool may_split) : shard_(shard), may_split_(may_split) {}

  /// How many inputs every group but the last must have.
  std::size_t group_size() const;

  /// This shard's share of each input. A size is missing where it cannot be known, as for a pipe.
  std::vector<Share> assign(std::span<const std::optional<std::uint64_t>> sizes);

 private:
  Shard shard_;
  bool may_split_;
  std::uint64_t split_so_far_ = 0;
  std::uint64_t whole_so_far_ = 0;
};

}  // namespace spool::pdf::batch
