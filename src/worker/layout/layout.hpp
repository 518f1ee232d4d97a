#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "worker/layout/glyphs.hpp"

// Makes words, lines and blocks of a page's glyphs. The steps, each in a file of its own:
//
//   glyphs         accents join their letters, and vertical writing is recognised
//   spans          glyphs that are drawn in a row become one span
//   reading_order  spans are put in rows, and rows in order, with gutters and sections
//   words          each row is split into words, in logical order
//   layout         rows become blocks, and hyphenated words are joined

namespace spool::worker::layout {

enum class Order : std::uint8_t {
  reading,  ///< Columns one after another, and tables by rows.
  content,  ///< As the file draws it. Each right-to-left line is still in logical order.
};

struct Word {
  std::string text{};  ///< Not empty, and without white space.
  Box box{};
  std::uint32_t line = 0;  ///< Both count from 0 through the page.
  std::uint32_t block = 0;
  bool operator==(const Word&) const = default;
};

struct Text {
  /// The words, with a space between them, LF between lines and an empty line between blocks.
  /// Nothing stands between the two halves of a word that is broken at the end of a line.
  std::string text{};
  std::vector<Word> words{};
};

/// Takes the glyphs in the order in which they are drawn. Its time is in O(n log n).
Text lay_out(std::vector<Glyph> glyphs, Order order);

}  // namespace spool::worker::layout
