#pragma once

#include <cstdint>
#include <vector>

#include "worker/layout/artwork.hpp"
#include "worker/layout/glyphs.hpp"
#include "worker/layout/text/writer.hpp"

// Makes words, lines and blocks of a page's glyphs. The steps, each in a file of its own:
//
//   glyphs               accents and vowel signs join their letters, and vertical writing is turned
//   spans                glyphs that are drawn in a row become one span
//   repeats, drop_caps   overprinted glyphs go, and initials join their lines
//   order/reading_order  spans are put in rows, and rows in order, with gutters and sections
//   page/blocks          rows become lines and blocks
//   page/words           each line is split into words, in logical order
//   page/writer          lines become text, and page/hyphens tells which words are broken

namespace spool::worker::layout {

enum class Order : std::uint8_t {
  reading,  ///< Columns one after another, and tables by rows.
  content,  ///< As the file draws it. Each right-to-left line is still in logical order.
};

enum class Format : std::uint8_t { plain, layout, markdown };

/// What is wanted of a page.
struct Options {
  Order order = Order::reading;
  Format format = Format::plain;
  bool blocks = false;
  bool characters = false;
  bool running_heads = true;
};

/// What is known besides the glyphs.
struct Context {
  Artwork artwork{};
  SpellingSample spellings{};
};

/// Takes the glyphs in the order in which they are drawn. Its time is in O(n log n).
Text lay_out(std::vector<Glyph> glyphs, const Options& options, const Context& context = {});

}  // namespace spool::worker::layout
