#include "worker/layout/structure/structure.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "worker/layout/structure/segments.hpp"

namespace spool::worker::layout {
namespace {

bool is_found_heading(const Segment& segment) {
  return segment.kind == BlockKind::heading && segment.settled == nullptr;
}

// A number on a line of its own, such as "Chapter 3", has the rank of the title under it.
HeadingMark mark_of(std::span<const Segment> from) {
  const Segment& heading = from[0];
  const SectionNumber number = section_number_of(heading.text());
  const bool is_label = number.length == heading.text().size() &&
                        heading.first().outline_level == 0 && from.size() > 1 &&
                        is_found_heading(from[1]) && section_number_of(from[1].text()).depth == 0;
  const Segment& title = is_label ? from[1] : heading;
  Type type = title.last().type;
  // Whether a slanted title outweighs its upright label depends on its length.
  if (number.named && !is_label) type.italic = false;
  const bool is_bare = kind_of(heading.first().line->words[0].text.back()) == Kind::digit;
  return {type, is_label ? 0 : number.depth, title.last().outline_level, is_bare};
}

// The largest on the first page, even where later headings are larger. May be null.
const HeadingMark* title_among(const std::vector<HeadingMark>& headings) {
  const auto largest = std::ranges::max_element(
      headings, {}, [](const HeadingMark& each) { return each.type.size; });
  const bool is_title =
      largest != headings.end() && largest->number_depth == 0 && largest->outline_level == 0;
  return is_title ? &*largest : nullptr;
}

Block finished_block(const Segment& segment, const PageDraft& page) {
  if (Block* settled = segment.settled) {
    // Word leaves the bullet in the body of a tagged item.
    if (settled->kind == BlockKind::list_item && settled->marker_length == 0 &&
        !settled->lines.empty()) {
      settled->marker_length = marker_of(settled->lines[0]).length;
    }
    return std::move(*settled);
  }
  Block block{.kind = segment.kind, .level = segment.level};
  for (const TextLine& line : segment.lines) block.lines.push_back(std::move(*line.line));
  block.tagged = !segment.lines.empty() && segment.first().tagged;
  if (segment.kind == BlockKind::list_item) block.marker_length = segment.first().marker.length;
  if (segment.kind == BlockKind::figure) block.area = page.shown(segment.box);
  return block;
}

}  // namespace

PageSurvey find_structure(std::vector<Block>& blocks, const Artwork& artwork,
                          const PagePlace& place) {
  const auto is_open = [](const Block& block) { return block.kind == BlockKind::paragraph; };
  const Profile alone;
  const Profile& profile =
      place.profile && std::ranges::any_of(blocks, is_open) ? place.profile() : alone;
  PageDraft page(blocks, place.paper, profile.body());
  PageSurvey survey{.page = place.index, .types = std::move(page.types)};
  survey.margins = find_running_heads(page, profile, place.index);
  find_outline_titles(page, profile.titles_on(place.index));
  find_figures(page, artwork);
  find_markers(page, artwork);
  split_into_segments(page);
  place_figures(page);
  const auto drop_absorbed = [&] {
    std::erase_if(page.segments, [](const Segment& segment) { return segment.is_empty(); });
  };
  find_captions(page);
  drop_absorbed();
  find_code(page);
  drop_absorbed();
  find_headings(page, place.index);
  drop_absorbed();
  find_footnotes(page, artwork);
  find_list_items(page);
  drop_absorbed();

  for (std::size_t at = 0; at < page.segments.size(); ++at) {
    if (is_found_heading(page.segments[at])) {
      survey.headings.push_back(mark_of(std::span(page.segments).subspan(at)));
    }
  }
  const HeadingLevels levels = profile.levels_with(survey);
  const HeadingMark* title = place.index == 0 ? title_among(survey.headings) : nullptr;
  auto heading = survey.headings.begin();
  std::vector<Block> found;
  for (Segment& segment : page.segments) {
    if (is_found_heading(segment)) {
      segment.level = &*heading == title ? 1 : levels.level_of(*heading);
      ++heading;
    }
    found.push_back(finished_block(segment, page));
  }
  blocks = std::move(found);
  return survey;
}

}  // namespace spool::worker::layout
