#pragma once

#include <string>
#include <vector>

#include "worker/layout/spans.hpp"

namespace spool::worker::layout {

struct RowWord {
  std::u32string text{};
  Box box{};
  const Glyph* main = nullptr;  ///< One that is typical of the word's font and size. Never null.
};

/// Splits a row at its spaces and gaps, and gives words and letters in logical order.
/// `right_to_left` is the direction of the row's paragraph.
std::vector<RowWord> words_of(const Row& row, bool right_to_left);

}  // namespace spool::worker::layout
