#include "worker/layout/text/layout.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "worker/layout/drop_caps.hpp"
#include "worker/layout/repeats.hpp"
#include "worker/layout/spans.hpp"
#include "worker/layout/structure/structure.hpp"
#include "worker/layout/tables/tables.hpp"
#include "worker/layout/text/markdown.hpp"

namespace spool::worker::layout {
namespace {

Box reflected(const Box& box) { return {-box.right, box.top, -box.left, box.bottom}; }

// The spans refer to the glyphs.
std::vector<Span> find_spans(std::vector<Glyph>& glyphs) {
  prepare_glyphs(glyphs);
  std::vector<Span> spans = make_spans(glyphs);
  if (remove_repeats(glyphs, spans)) spans = make_spans(glyphs);
  if (attach_drop_caps(glyphs, spans)) spans = make_spans(glyphs);
  return spans;
}

// The blocks refer to the spans.
std::vector<Block> find_blocks(std::vector<Span>& spans, Order order, const Artwork& artwork,
                               std::deque<Span>& pieces) {
  if (spans.empty()) return {};
  if (order == Order::content) return make_blocks(rows_as_drawn(pointers_to(spans)));
  rank_annotations_by_place(spans);
  return blocks_with_tables(pointers_to(spans), artwork, pieces);
}

Text lay_out_unmirrored(std::vector<Glyph>& glyphs, const Options& options,
                        const Context& context) {
  std::vector<Span> spans = find_spans(glyphs);
  std::deque<Span> pieces;
  std::vector<Block> blocks = find_blocks(spans, options.order, context.artwork, pieces);
  if (options.blocks || options.format == Format::markdown || !options.running_heads) {
    find_structure(blocks, context.artwork);
  }
  Hyphenation hyphenation(blocks, context.spellings);
  if (options.format == Format::markdown) return write_markdown(blocks, hyphenation);
  TextWriter writer(hyphenation);
  for (const Block& block : blocks) {
    if (!block.lines.empty()) writer.write_block(block.lines);
    for (const Cell& cell : block.cells) {
      if (!cell.lines.empty()) writer.write_block(cell.lines);
    }
  }
  return std::move(writer).take();
}

}  // namespace

Text lay_out(std::vector<Glyph> glyphs, const Options& options, const Context& context) {
  if (2 * std::ranges::count(glyphs, true, &Glyph::mirrored) <= std::ssize(glyphs)) {
    return lay_out_unmirrored(glyphs, options, context);
  }
  for (Glyph& glyph : glyphs) {
    glyph.origin.x = -glyph.origin.x;
    glyph.direction.x = -glyph.direction.x;
    glyph.ink = reflected(glyph.ink);
    glyph.mirrored = !glyph.mirrored;
  }
  Text text = lay_out_unmirrored(glyphs, options, context);
  for (Word& word : text.words) word.box = reflected(word.box);
  return text;
}

}  // namespace spool::worker::layout
