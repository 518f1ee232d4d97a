#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <spool/pdf/parts.hpp>

#include "worker/layout/geometry.hpp"

namespace spool::worker {

/// Programs disagree about the order of the corners, so any will do.
using Quad = std::array<layout::Point, 4>;

/// Finds the text that a highlight or the like marks.
class QuotableText {
 public:
  /// Those of a page's plain text.
  explicit QuotableText(std::vector<pdf::Character> characters);

  /// In the order of the text, as one line.
  std::string under(std::span<const Quad> quads) const;

 private:
  void add_marked(const Quad& quad, std::vector<std::size_t>& marked) const;

  std::vector<pdf::Character> characters_;
  std::vector<std::size_t> from_top_;  // Their indexes, by the height of their middles.
  float tallest_ = 0;
};

}  // namespace spool::worker
