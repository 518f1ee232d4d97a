#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "worker/layout/page/hyphens.hpp"

namespace spool::worker::layout {

inline constexpr int deepest_heading = 6;

/// Indexes, from `begin` up to `end`.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
};

/// What plain text has before a word. It has nothing before the second half of a broken one.
enum class Break : std::uint8_t { none, space, line, block };

struct FlowWord {
  const RowWord* source = nullptr;
  const Line* line = nullptr;
  std::u32string_view text{};  ///< Not empty, and without a hyphen that only breaks it.
  /// The characters of all the words' sources are numbered through the page. This is its first.
  std::size_t first = 0;
  int line_number = 0;
  int block_number = 0;
  Break before = Break::none;
};

/// The words of a block.
struct Passage {
  const Block* block = nullptr;
  Range words{};
  std::vector<Range> cells{};  ///< One for each of the block's.
};

/// A page's words in reading order. All formats are written from it, and so have the same words.
struct Flow {
  std::vector<FlowWord> words{};
  std::vector<Passage> passages{};
  std::size_t characters = 0;

  std::span<const FlowWord> in(Range range) const {
    return std::span(words).subspan(range.begin, range.size());
  }
};

/// Remembers where blocks began before find_structure() split and joined them, so that plain text
/// is the same whether or not that is run.
class BlockStarts {
 public:
  explicit BlockStarts(std::span<const Block> blocks);
  bool contains(const Line& line) const;

 private:
  std::vector<const Glyph*> glyphs_;  // The first of each block, sorted.
};

/// It refers to the blocks.
Flow make_flow(std::span<const Block> blocks, const BlockStarts& starts, Hyphenation& hyphenation);

}  // namespace spool::worker::layout
