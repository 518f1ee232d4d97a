#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "worker/layout/spans.hpp"

namespace spool::worker::layout {

struct RowWord {
  std::u32string text{};
  Box box{};
  const Glyph* main = nullptr;  ///< One that is typical of the word's font and size. Never null.
  const Glyph* first = nullptr;
  /// All its glyphs in logical order, but only if they do not lie one after another from `first`.
  std::vector<const Glyph*> scattered{};

  /// Gives each glyph, and the place in `text` from which it has as many characters as the glyph.
  void for_each_glyph(auto visit) const {
    for (std::size_t count = 0, at = 0; at < text.size(); ++count) {
      const Glyph& glyph = scattered.empty() ? first[count] : *scattered[count];
      visit(glyph, at);
      at += glyph.text.size();
    }
  }
};

/// Splits a row at its spaces and gaps, and gives words and letters in logical order.
/// `right_to_left` is the direction of the row's paragraph.
std::vector<RowWord> words_of(const Row& row, bool right_to_left);

/// With a space between them.
std::u32string spaced_text(const std::vector<RowWord>& words);

}  // namespace spool::worker::layout
