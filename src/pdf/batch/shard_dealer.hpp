#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <spool/pdf/batch.hpp>

#include "pdf/batch/input.hpp"

namespace spool::pdf::batch {

/// Decides which pages are whose from the order and sizes of the inputs alone, so that shards agree
/// without talking, and without opening each other's files.
///
/// Inputs are dealt a hand at a time. One that is a large part of its hand is split: every shard
/// opens it and takes every Nth page. The others go whole to one shard each, largest first and back
/// and forth along the shards, which evens out both their number and their bytes.
class ShardDealer {
 public:
  /// Without `may_split` all go whole, as they must where an input's pages share one file.
  ShardDealer(Shard shard, bool may_split) : shard_(shard), may_split_(may_split) {}

  /// How many inputs every hand but the last must have.
  std::size_t hand_size() const;

  /// This shard's share of each input. A size is missing where it cannot be known, as for a pipe.
  std::vector<Share> deal(std::span<const std::optional<std::uint64_t>> sizes);

 private:
  Shard shard_;
  bool may_split_;
  std::uint64_t split_so_far_ = 0;
  std::uint64_t whole_so_far_ = 0;
};

}  // namespace spool::pdf::batch
