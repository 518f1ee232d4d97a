#include "worker/layout/page/layout.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "worker/layout/drop_caps.hpp"
#include "worker/layout/repeats.hpp"
#include "worker/layout/spans.hpp"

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
std::vector<Block> find_blocks(std::vector<Span>& spans, Order order) {
  if (spans.empty()) return {};
  if (order == Order::content) return make_blocks(rows_as_drawn(pointers_to(spans)));
  rank_annotations_by_place(spans);
  return blocks_as_read(pointers_to(spans));
}

Text lay_out_unmirrored(std::vector<Glyph>& glyphs, Order order, const SpellingSample& sample) {
  std::vector<Span> spans = find_spans(glyphs);
  const std::vector<Block> blocks = find_blocks(spans, order);
  Hyphenation hyphenation(blocks, sample);
  TextWriter writer(hyphenation);
  for (const Block& block : blocks) writer.write_block(block);
  return std::move(writer).take();
}

}  // namespace

Text lay_out(std::vector<Glyph> glyphs, Order order, const SpellingSample& sample) {
  if (2 * std::ranges::count(glyphs, true, &Glyph::mirrored) <= std::ssize(glyphs)) {
    return lay_out_unmirrored(glyphs, order, sample);
  }
  for (Glyph& glyph : glyphs) {
    glyph.origin.x = -glyph.origin.x;
    glyph.direction.x = -glyph.direction.x;
    glyph.ink = reflected(glyph.ink);
    glyph.mirrored = !glyph.mirrored;
  }
  Text text = lay_out_unmirrored(glyphs, order, sample);
  for (Word& word : text.words) word.box = reflected(word.box);
  return text;
}

}  // namespace spool::worker::layout
