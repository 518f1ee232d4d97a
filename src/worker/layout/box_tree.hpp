#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "worker/layout/geometry.hpp"

namespace spool::worker::layout {

/// Finds the boxes that meet a given one. It is built in O(n log n), and a search takes O(log n).
class BoxTree {
 public:
  /// No side of a box may be NaN.
  explicit BoxTree(const std::vector<Box>& boxes);

  /// Gives `visit` the indexes of the boxes that meet `place`, highest first, until it returns
  /// false. Where a great many boxes crowd, the search ends early, and then returns false.
  bool search(const Box& place, const std::function<bool(std::size_t)>& visit) const;
  /// Whether any box meets it.
  bool meets(const Box& place) const {
    bool found = false;
    search(place, [&](std::size_t /*unused*/) { return !(found = true); });
    return found;
  }

 private:
  struct Node {
    Box box{};
    std::uint32_t highest = 0;  ///< The highest index beneath it.
  };
  /// Node n has the children 2n and 2n + 1. The second half are the leaves.
  std::vector<Node> nodes_;
};

}  // namespace spool::worker::layout
