#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "worker/layout/page/hyphens.hpp"

namespace spool::worker::layout {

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

/// Makes text and words of any sequence of lines, such as a page, a paragraph or a table's cell.
class TextWriter {
 public:
  explicit TextWriter(Hyphenation& hyphenation) : hyphenation_(hyphenation) {}

  /// The lines must outlive the writer, since their last word may go on in the next block.
  void write_block(std::span<const Line> lines);
  Text take() && { return std::move(out_); }

 private:
  void end_line(Join join, bool ends_block);

  Hyphenation& hyphenation_;
  Text out_;
  const Line* previous_ = nullptr;
  std::uint32_t line_number_ = 0;
  std::uint32_t block_number_ = 0;
};

}  // namespace spool::worker::layout
