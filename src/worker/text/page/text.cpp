#include "worker/text/page/text.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "worker/draw/annotations.hpp"
#include "worker/draw/page_matrix.hpp"
#include "worker/text/characters.hpp"
#include "worker/text/encodings.hpp"
#include "worker/text/objects.hpp"
#include "worker/text/overprints.hpp"
#include "worker/text/page/annotations.hpp"
#include "worker/text/page/artwork.hpp"
#include "worker/text/page/drawn_words.hpp"
#include "worker/text/page/hidden.hpp"
#include "worker/text/page/tags.hpp"
#include "worker/text/spelling_sample.hpp"
#include "worker/text/unmapped.hpp"

namespace spool::worker {
namespace {

layout::Box shown_page(protocol::PageSize size, int quarter_turns) {
  if (quarter_turns % 2 == 1) std::swap(size.width, size.height);
  return {0, 0, size.width, size.height};
}

int characters_in(const layout::Glyph& glyph) {
  return glyph.text == U" " ? 0 : static_cast<int>(glyph.text.size());
}

}  // namespace

TextOptions text_options_for(const protocol::Page& asked, protocol::PageSize size) {
  const protocol::Geometry geometry = asked.geometry();
  const bool as_drawn = asked.request.order == pdf::TextOrder::content;
  const pdf::PageRequest& request = asked.request;
  TextOptions options{
      .wanted = {.order = as_drawn ? layout::Order::content : layout::Order::reading,
                 .format = static_cast<layout::Format>(request.text_format),
                 .words = request.parts.contains(pdf::Part::words),
                 .blocks = request.parts.contains(pdf::Part::blocks),
                 .characters = request.parts.contains(pdf::Part::characters),
                 .running_heads = !request.no_running_heads},
      .quarter_turns = geometry.quarter_turns,
      .annotations = !asked.request.no_annotations,
      .hidden_text = asked.request.hidden_text};
  for (const std::string_view phrase : request.find.list())
    options.wanted.find.emplace_back(phrase);
  if (const auto& crop = geometry.crop) {
    options.bounds = {crop->left, crop->top, crop->right, crop->bottom};
  } else if (geometry.region) {
    const protocol::Layout pixels = protocol::lay_out(size, geometry);
    const layout::Box page = shown_page(size, options.quarter_turns);
    const auto x = [&](int at) {
      return page.width() * static_cast<float>(at) / static_cast<float>(pixels.page_width);
    };
    const auto y = [&](int at) {
      return page.height() * static_cast<float>(at) / static_cast<float>(pixels.page_height);
    };
    const protocol::Rect part = pixels.output;
    options.bounds = {x(part.x), y(part.y), x(part.x + part.width), y(part.y + part.height)};
  }
  return options;
}

layout::Box taken_part(protocol::PageSize size, const TextOptions& options) {
  const layout::Box whole = shown_page(size, options.quarter_turns);
  return intersection(whole, options.bounds.value_or(whole));
}

pdf::Bounds bounds_of(const layout::Box& box) {
  return {box.left, box.top, std::max(box.left, box.right), std::max(box.top, box.bottom)};
}

PageText read_text(const LoadedPage& page, const TextOptions& options) {
  const layout::Box bounds = taken_part(page.size(), options);
  if (bounds.empty()) return {};
  const pdfium::Matrix to_shown = matrix_to_shown_points(page, options.quarter_turns);
  const layout::Box whole = shown_page(page.size(), options.quarter_turns);
  const auto is_outside = [&](const layout::Glyph& glyph) {
    return options.bounds && !options.bounds->contains(glyph.ink.centre());
  };
  const PageObjects objects = list_objects(page, to_shown, whole);
  std::vector<PageGlyph> found = read_glyphs(page.handle(), objects.texts, to_shown);
  std::optional<AnnotationText> annotations;
  std::vector<layout::Box> covers;
  if (options.annotations) {
    const std::vector<PageGlyph>& more = annotations.emplace(page, to_shown, whole).glyphs();
    found.insert(found.end(), more.begin(), more.end());
    covers = covering_annotations(page, to_shown);
    if (!covers.empty()) std::ignore = supply_appearances(page);  // As the picture has them.
  }
  decode_glyphs(page, found);
  replace_unmapped(found);
  remove_clipped_words(found);
  if (options.bounds)
    std::erase_if(found, [&](const auto& each) { return is_outside(each.glyph); });

  Snapshot::View view{.page = page.handle(),
                      .to_shown = to_shown,
                      .part = whole,
                      .annotations = !covers.empty(),
                      .layer_flags = page.layer_flags()};
  const std::vector<bool> hidden = find_hidden(found, objects, covers, view);
  int hidden_chars = 0;
  if (std::find(hidden.begin(), hidden.end(), true) != hidden.end()) {
    for (std::size_t at = 0; at < found.size(); ++at) {
      if (!hidden[at]) continue;
      hidden_chars += characters_in(found[at].glyph);
      if (!options.hidden_text) found[at].glyph.text.clear();
    }
    std::erase_if(found, [](const PageGlyph& each) { return each.glyph.text.empty(); });
  }
  drop_overprints(found);
  view.part = bounds;
  PageFacts facts = find_facts(objects, found, view);
  facts.hidden_chars = hidden_chars;
  remove_recognised_copies(found);
  if (!annotations) annotations.emplace();
  annotations->adopt_flattened(objects, found);
  layout::Tags tags;
  if (options.wanted.order == layout::Order::reading)
    tags = read_tags(page, objects, to_shown, found);

  std::vector<layout::Glyph> glyphs;
  glyphs.reserve(found.size());
  for (PageGlyph& each : found) glyphs.push_back(std::move(each.glyph));
  std::vector<layout::Glyph> in_hidden_layers;
  annotations->add_stated(glyphs, in_hidden_layers);
  for (const layout::Glyph& glyph : in_hidden_layers) {
    if (!is_outside(glyph)) facts.hidden_chars += characters_in(glyph);
    if (options.hidden_text) glyphs.push_back(glyph);
  }
  if (options.bounds) std::erase_if(glyphs, is_outside);
  const auto sample = [&]() -> const layout::Spellings& { return sampled_spellings(page.owner()); };
  // Without text, artwork serves only to find figures.
  const layout::Options& wanted = options.wanted;
  const bool needs_artwork =
      !glyphs.empty() || wanted.blocks || wanted.format == layout::Format::markdown;
  layout::Context context{
      .artwork = needs_artwork ? read_artwork(objects, bounds) : layout::Artwork{.page = bounds},
      .spellings = sample,
      .place = {whole, page.index(), options.profile},
      .bounds = bounds,
      .links = options.links,
      .needs_ocr = facts.needs_ocr,
      .tags = std::move(tags)};
  return {layout::lay_out(std::move(glyphs), wanted, std::move(context)), facts,
          !annotations->is_whole()};
}

}  // namespace spool::worker
