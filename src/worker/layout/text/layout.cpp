#include "worker/layout/text/layout.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "worker/layout/drop_caps.hpp"
#include "worker/layout/repeats.hpp"
#include "worker/layout/spans.hpp"
#include "worker/layout/tables/tables.hpp"
#include "worker/layout/tags/tagged_blocks.hpp"
#include "worker/layout/text/markdown.hpp"
#include "worker/layout/text/parts.hpp"
#include "worker/layout/text/spaced.hpp"

namespace spool::worker::layout {
namespace {

// The spans refer to the glyphs.
std::vector<Span> find_spans(std::vector<Glyph>& glyphs) {
  prepare_glyphs(glyphs);
  std::vector<Span> spans = make_spans(glyphs);
  if (remove_repeats(glyphs, spans)) spans = make_spans(glyphs);
  if (attach_drop_caps(glyphs, spans)) spans = make_spans(glyphs);
  return spans;
}

// The blocks refer to the spans.
std::vector<Block> find_blocks(std::vector<Span>& spans, Order order, const Context& context,
                               std::deque<Span>& pieces) {
  if (spans.empty()) return {};
  if (order == Order::content) return make_blocks(rows_as_drawn(pointers_to(spans)));
  rank_annotations_by_place(spans);
  return tagged_blocks(spans, context.tags, context.artwork.page,
                       blocks_with_tables(pointers_to(spans), context.artwork, pieces), pieces);
}

// Lets a page that is mirrored as a whole be read as any other.
void reflect_page(std::vector<Glyph>& glyphs, Context& context) {
  for (Glyph& glyph : glyphs) {
    glyph.origin.x = -glyph.origin.x;
    glyph.direction.x = -glyph.direction.x;
    glyph.ink = reflected(glyph.ink);
    glyph.mirrored = !glyph.mirrored;
  }
  Artwork& artwork = context.artwork;
  artwork.page = reflected(artwork.page);
  context.place.paper = reflected(context.place.paper);
  for (std::vector<Box>* boxes : {&artwork.rules, &artwork.shapes, &artwork.images}) {
    for (Box& box : *boxes) box = reflected(box);
  }
  for (Fill& fill : artwork.fills) fill.box = reflected(fill.box);
  for (WebLink& link : context.links) link.box = reflected(link.box);
  for (Tag& tag : context.tags.all) {
    if (tag.area) tag.area = reflected(*tag.area);
  }
}

// What lies outside the bounds shrinks to their edge.
pdf::Bounds cut_to_bounds(const Box& box, const Box& bounds) {
  const float left = std::clamp(box.left, bounds.left, bounds.right);
  const float top = std::clamp(box.top, bounds.top, bounds.bottom);
  return {left, top, std::clamp(box.right, left, bounds.right),
          std::clamp(box.bottom, top, bounds.bottom)};
}

Text write_flow(const Flow& flow, const Options& options, const Context& context, bool mirrored) {
  const bool has_parts =
      options.words || options.characters || options.blocks || !options.find.empty();
  TextWriter writer = has_parts ? TextWriter(flow) : TextWriter();
  switch (options.format) {
    case Format::plain: write_plain(flow.words, writer); break;
    case Format::layout: write_in_place(flow, writer); break;
    case Format::markdown: write_markdown(flow, context, writer); break;
  }
  Text text{to_utf8(writer.text())};
  const auto to_bounds = [&](const Box& box) {
    const Box shown = mirrored ? reflected(box) : box;
    return cut_to_bounds(shown, context.bounds.value_or(united(shown, box_at(shown.centre()))));
  };
  add_parts(flow, writer, options, to_bounds, text);
  return text;
}

}  // namespace

Text lay_out(std::vector<Glyph> glyphs, const Options& options, Context context) {
  const bool mirrored = 2 * std::ranges::count(glyphs, true, &Glyph::mirrored) > std::ssize(glyphs);
  if (mirrored) reflect_page(glyphs, context);
  std::vector<Span> spans = find_spans(glyphs);
  std::deque<Span> pieces;
  std::vector<Block> blocks = find_blocks(spans, options.order, context, pieces);
  const BlockStarts starts(blocks);
  if (options.blocks || options.format == Format::markdown || !options.running_heads) {
    reopen_paragraphs(blocks, context.tags);
    find_structure(blocks, context.artwork, context.place);
  }
  if (!options.running_heads) {
    std::erase_if(blocks, [](const Block& block) {
      return block.kind == BlockKind::header || block.kind == BlockKind::footer;
    });
  }
  Hyphenation hyphenation(blocks, context.spellings);
  return write_flow(make_flow(blocks, starts, hyphenation), options, context, mirrored);
}

PageSurvey survey_page(std::vector<Glyph> glyphs, const Artwork& artwork, const PagePlace& place) {
  std::vector<Span> spans = find_spans(glyphs);
  std::deque<Span> pieces;
  std::vector<Block> blocks = find_blocks(spans, Order::reading, {.artwork = artwork}, pieces);
  return find_structure(blocks, artwork, place);
}

}  // namespace spool::worker::layout
