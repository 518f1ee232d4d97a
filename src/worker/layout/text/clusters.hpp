#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "worker/layout/text/flow.hpp"

namespace spool::worker::layout {

/// What a reader takes for one character, such as a letter with its marks.
struct Cluster {
  const FlowWord* word = nullptr;
  std::u32string_view text{};
  std::size_t first = 0;  ///< The number of its first character in the flow.
  Box box{};
};

/// Adds those of the first `length` characters of the word's source. The letters of a ligature get
/// equal shares of its box.
void add_clusters(const FlowWord& word, std::size_t length, std::vector<Cluster>& clusters);

}  // namespace spool::worker::layout
