#include "worker/text/text.hpp"

#include <algorithm>
#include <utility>

#include "worker/draw/page_matrix.hpp"
#include "worker/text/annotations.hpp"
#include "worker/text/characters.hpp"
#include "worker/text/objects.hpp"
#include "worker/text/spelling_sample.hpp"
#include "worker/text/unmapped.hpp"

namespace spool::worker {
namespace {

layout::Box shown_page(protocol::PageSize size, int quarter_turns) {
  if (quarter_turns % 2 == 1) std::swap(size.width, size.height);
  return {0, 0, size.width, size.height};
}

}  // namespace

TextOptions text_options_for(const protocol::Page& asked, protocol::PageSize size) {
  const protocol::Geometry geometry = asked.geometry();
  const bool as_drawn = asked.request.order == pdf::TextOrder::content;
  TextOptions options{.order = as_drawn ? layout::Order::content : layout::Order::reading,
                      .quarter_turns = geometry.quarter_turns,
                      .annotations = !asked.request.no_annotations,
                      .hidden_text = asked.request.hidden_text};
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
  const pdfium::Matrix to_shown = matrix_to_shown_points(page.handle(), options.quarter_turns);
  const PageObjects objects = list_objects(page.handle(), to_shown, bounds);
  std::vector<PageGlyph> found = read_glyphs(page.handle(), objects.texts, to_shown);
  std::optional<AnnotationText> annotations;
  if (options.annotations) {
    const std::vector<PageGlyph>& more = annotations.emplace(page, to_shown, bounds).glyphs();
    found.insert(found.end(), more.begin(), more.end());
  }
  replace_unmapped(found);
  const PageFacts facts = find_facts(objects, found, bounds);

  std::vector<layout::Glyph> glyphs;
  glyphs.reserve(found.size());
  for (PageGlyph& each : found) glyphs.push_back(std::move(each.glyph));
  const auto sample = [&]() -> const layout::Spellings& { return sampled_spellings(page.owner()); };
  layout::Text text = layout::lay_out(std::move(glyphs), options.order, sample);
  for (layout::Word& word : text.words) word.box = intersection(word.box, bounds);
  return {std::move(text.text), std::move(text.words), facts};
}

}  // namespace spool::worker
