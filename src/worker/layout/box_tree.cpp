#include "worker/layout/box_tree.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

namespace spool::worker::layout {

BoxTree::BoxTree(const std::vector<Box>& boxes) {
  if (boxes.empty()) return;
  constexpr float endless = std::numeric_limits<float>::max();
  const std::size_t leaves = std::bit_ceil(boxes.size());
  nodes_.assign(2 * leaves, {{endless, endless, -endless, -endless}});
  Node* const first = &nodes_[leaves];
  for (std::uint32_t at = 0; at < boxes.size(); ++at) first[at] = {boxes[at], at};
  bool by_top = true;
  for (std::size_t run = leaves; run > 2; run /= 2, by_top = !by_top) {
    for (std::size_t from = 0; from + run / 2 < boxes.size(); from += run) {
      std::nth_element(first + from, first + from + run / 2,
                       first + std::min(from + run, boxes.size()),
                       [&](const Node& a, const Node& b) {
                         return by_top ? a.box.top < b.box.top : a.box.left < b.box.left;
                       });
    }
  }
  for (std::size_t at = leaves - 1; at > 0; --at) {
    const Node& a = nodes_[2 * at];
    const Node& b = nodes_[2 * at + 1];
    nodes_[at] = {united(a.box, b.box), std::max(a.highest, b.highest)};
  }
}

bool BoxTree::search(const Box& place, const std::function<bool(std::size_t)>& visit) const {
  if (nodes_.empty()) return true;
  constexpr std::size_t most_steps = 512;        // Some dozens of boxes in a tree of a million.
  std::array<std::size_t, most_steps + 1> heap;  // A step takes one node and adds up to two.
  std::size_t* end = heap.data();
  const auto lower = [&](std::size_t a, std::size_t b) {
    return nodes_[a].highest < nodes_[b].highest;
  };
  const auto add = [&](std::size_t at) {
    const Box common = intersection(nodes_[at].box, place);
    if (common.left > common.right || common.top > common.bottom) return;
    *end++ = at;
    std::push_heap(heap.data(), end, lower);
  };
  add(1);
  for (std::size_t step = 0; end != heap.data(); ++step) {
    if (step == most_steps) return false;
    std::pop_heap(heap.data(), end, lower);
    const std::size_t at = *--end;
    if (at < nodes_.size() / 2) {
      add(2 * at);
      add(2 * at + 1);
    } else if (!visit(nodes_[at].highest)) {
      break;
    }
  }
  return true;
}

}  // namespace spool::worker::layout
