#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spool/pdf/parts.hpp>

#include "worker/layout/artwork.hpp"
#include "worker/layout/glyphs.hpp"
#include "worker/layout/page/hyphens.hpp"
#include "worker/layout/structure/structure.hpp"
#include "worker/layout/tags/tags.hpp"

// Makes words, lines and blocks of a page's glyphs. The steps, each in a file of its own:
//
//   glyphs               accents and vowel signs join their letters, and vertical writing is turned
//   spans                glyphs that are drawn in a row become one span
//   repeats, drop_caps   overprinted glyphs go, and initials join their lines
//   tables/              tables are found, and keep their place while the rest is put in order
//   order/reading_order  spans are put in rows, and rows in order, with gutters and sections
//   page/blocks          rows become lines and blocks
//   page/words           each line is split into words, in logical order
//   tags/tagged_blocks   a structure tree, where it is sound, regroups and orders the blocks
//   structure/           blocks get their kinds and levels, if those are wanted
//   text/flow            all words are listed in order, and page/hyphens tells which are broken
//   text/writer          the flow becomes plain text, text/spaced or text/markdown
//   text/parts           words, characters, blocks and matches get their places in that text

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
  bool words = true;
  bool blocks = false;
  bool characters = false;
  bool running_heads = true;
  std::vector<std::string> find{};  ///< In UTF-8.
};

struct WebLink {
  Box box{};
  std::string uri{};
};

/// What is known besides the glyphs.
struct Context {
  Artwork artwork{};
  SpellingSample spellings{};
  PagePlace place{};
  std::optional<Box> bounds{};   ///< The result's boxes are cut to it.
  std::vector<WebLink> links{};  ///< For Markdown.
  bool needs_ocr = false;
  Tags tags{};
};

/// Only the lists that were asked for are filled in.
struct Text {
  std::string text{};  ///< UTF-8 with no control character but LF.
  std::vector<pdf::Word> words{};
  std::vector<pdf::Character> characters{};
  std::vector<pdf::Block> blocks{};
  std::vector<pdf::Match> matches{};
};

/// Takes the glyphs in the order in which they are drawn. Its time is in O(n log n).
Text lay_out(std::vector<Glyph> glyphs, const Options& options, Context context = {});

/// What a page of the sample tells of its document.
PageSurvey survey_page(std::vector<Glyph> glyphs, const Artwork& artwork, const PagePlace& place);

}  // namespace spool::worker::layout
