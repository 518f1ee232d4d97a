#include "worker/content.hpp"

#include <utility>
#include <vector>

#include "worker/forms/page_fields.hpp"
#include "worker/parts/markup.hpp"
#include "worker/parts/navigation.hpp"
#include "worker/parts/placed_images.hpp"
#include "worker/parts/profile_sample.hpp"
#include "worker/text/page/text.hpp"

namespace spool::worker {
namespace {

std::vector<layout::WebLink> web_links_on(const PageView& view) {
  pdf::PageContent found;
  read_links(view, found);
  std::vector<layout::WebLink> links;
  for (const pdf::Link& link : pdf::detail::or_empty(found.links)) {
    if (link.uri.empty()) continue;
    const auto [left, top, right, bottom] = link.box;
    links.push_back({{static_cast<float>(left), static_cast<float>(top), static_cast<float>(right),
                      static_cast<float>(bottom)},
                     link.uri});
  }
  return links;
}

TextOptions view_of(const LoadedPage& page, const protocol::Page& asked) {
  TextOptions view = text_options_for(asked, page.size());
  view.profile = [&page]() -> const layout::Profile& { return sampled_profile(page.owner()); };
  return view;
}

}  // namespace

pdf::PageContent read_content(const Document& document, const LoadedPage& page,
                              const protocol::Page& asked, protocol::Warnings& warnings) {
  const pdf::PageRequest& request = asked.request;
  const protocol::PageSize size = page.size();
  TextOptions view = view_of(page, asked);
  pdf::PageContent content{.size = {size.width, size.height},
                           .label = read_label(document, page),
                           .rotation = 90 * (pdfium::FPDFPage_GetRotation(page.handle()) & 3)};
  if (request.extracts_text()) {
    if (request.text_format == pdf::TextFormat::markdown) {
      view.links = web_links_on(PageView(page, view));
    }
    PageText read = read_text(page, view);
    warnings.set(pdf::Warning::unmapped_letters, read.facts.unmapped_letters);
    if (read.damaged) warnings.set(pdf::Warning::damaged_content);
    content.facts = read.facts;
    content.text = std::move(read.text);
    if (request.parts.contains(pdf::Part::words)) content.words = std::move(read.words);
    if (view.wanted.characters) content.characters = std::move(read.characters);
    if (request.parts.contains(pdf::Part::blocks)) content.blocks = std::move(read.blocks);
    if (!request.find.empty()) content.matches = std::move(read.matches);
  }
  if (request.parts.empty()) return content;
  PageView taken(page, view);
  if (request.parts.contains(pdf::Part::links)) read_links(taken, content);
  if (request.parts.contains(pdf::Part::images)) content.images = read_placed_images(taken);
  if (request.parts.contains(pdf::Part::fields)) content.form_fields = forms::read_fields(taken);
  if (request.parts.contains(pdf::Part::annotations)) content.annotations = read_markup(taken);
  if (taken.has_lost_annotations()) warnings.set(pdf::Warning::damaged_content);
  return content;
}

std::vector<pdf::Block> read_blocks(const LoadedPage& page, const protocol::Page& asked) {
  TextOptions view = view_of(page, asked);
  view.wanted.blocks = true;
  return read_text(page, view).blocks;
}

}  // namespace spool::worker
