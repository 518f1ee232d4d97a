#include "worker/layout/tables/search.hpp"

#include <algorithm>
#include <utility>

#include "worker/layout/tables/vetoes.hpp"

namespace spool::worker::layout {

TableSearch::TableSearch(const Frame& frame, const Spans& spans, const Artwork& artwork,
                         std::unordered_set<const Span*>& taken, std::deque<Span>& pieces)
    : frame_(frame), ruling_(artwork, frame), taken_(taken), pieces_(pieces) {
  // A table is looked at some six times, and so is all that lies level with it.
  constexpr std::size_t visits_to_each = 32;
  constexpr std::size_t visits_to_any_page = 20'000;
  std::size_t glyphs = 0;
  for (const Span* span : spans) glyphs += span->glyphs.size();
  visits_left_ = visits_to_any_page +
                 visits_to_each * (glyphs + ruling_.levels.size() + ruling_.uprights.size());
  entries_.reserve(spans.size());
  for (const Span* span : spans) entries_.push_back({frame.box_of(*span), span});
  std::ranges::stable_sort(entries_, {}, [](const Entry& entry) { return entry.box.centre().y; });
  for (const std::vector<Box>* boxes : {&artwork.shapes, &artwork.images}) {
    for (const Box& box : *boxes) shapes_.push_back(frame.from_page(box));
  }
}

bool TableSearch::spend(std::size_t visits) {
  visits_left_ -= std::min(visits, visits_left_);
  return visits_left_ > 0;
}

Spans TableSearch::spans_in(const Box& area) {
  const auto height = [](const Entry& entry) { return entry.box.centre().y; };
  const auto first = std::ranges::lower_bound(entries_, area.top, {}, height);
  const std::span level(first,
                        std::ranges::lower_bound(first, entries_.end(), area.bottom, {}, height));
  Spans spans;
  if (!spend(level.size())) return spans;
  for (const Entry& entry : level) {
    const float margin = std::min(entry.box.width(), entry.span->size) / 2;
    if (entry.box.right - margin > area.left && entry.box.left + margin < area.right) {
      if (!spend(entry.span->glyphs.size())) return {};
      spans.push_back(entry.span);
    }
  }
  return spans;
}

bool TableSearch::any_is_taken(const Spans& spans) const {
  return std::ranges::any_of(spans, [&](const Span* span) { return taken_.contains(span); });
}

std::vector<PhraseLine> TableSearch::lines_of(const Spans& spans, std::span<const Border> columns) {
  return phrase_lines(spans, frame_, columns, pieces_);
}

Region TableSearch::region_of(const Box& area, Spans spans) {
  Region region{area, std::move(spans)};
  if (region.spans.empty()) return region;
  const float em = median_size(region.spans);
  const auto add = [&](std::span<const Rule> rules, Interval across, Interval along,
                       std::vector<Rule>& to) {
    rules = rules_at(rules, {across.from + 2 * rule_reach, across.to - 2 * rule_reach});
    if (!spend(rules.size())) return;
    for (Rule rule : rules) {
      rule.from = std::max(rule.from, along.from);
      rule.to = std::min(rule.to, along.to);
      // Such as a box to tick, or the ground of a word.
      constexpr float tallest_ornament = 2.5F;  // In ems.
      const Lattice& lattice = ruling_.lattices[rule.lattice];
      const bool ornament = lattice.uprights > 0 && lattice.box.height() < tallest_ornament * em &&
                            2 * lattice.box.width() < area.width();
      if (rule.length() > em / 2 && !ornament) to.push_back(rule);
    }
  };
  add(ruling_.levels, {area.top, area.bottom}, {area.left, area.right}, region.levels);
  add(ruling_.uprights, {area.left, area.right}, {area.top, area.bottom}, region.uprights);
  return region;
}

std::optional<Grid> TableSearch::table_in(const Region& region) {
  std::ptrdiff_t upright_lead = 0;
  for (const Span* span : region.spans) {
    upright_lead += span->angle == frame_.angle() ? 2 : -1;  // Heads may be turned.
  }
  if (upright_lead <= 0 || any_is_taken(region.spans)) return std::nullopt;
  std::optional<Grid> grid = grid_of(region, frame_, pieces_);
  if (!grid) return grid;
  if (!shape_tree_) shape_tree_.emplace(shapes_);
  std::vector<Box> shapes;
  shape_tree_->search(region.area, [&](std::size_t at) {
    const Box& box = shapes_[at];
    shapes.push_back(grid->mirrored ? reflected(box) : box);
    return true;
  });
  if (!is_table(*grid, shapes)) grid.reset();
  return grid;
}

void TableSearch::keep(Grid table, const Spans& spans) {
  taken_.insert(spans.begin(), spans.end());
  found_.push_back(std::move(table));
}

}  // namespace spool::worker::layout
