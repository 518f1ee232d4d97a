#include "worker/layout/page/blocks.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <limits>
#include <map>
#include <utility>

#include "worker/layout/order/reading_order.hpp"
#include "worker/layout/order/watermarks.hpp"

namespace spool::worker::layout {
namespace {

// In ems, from one baseline to the next.
constexpr float lowest_pitch = -0.5F;  // The next cell of a row may sit a little higher.
constexpr float widest_pitch = 2.6F;   // A little over double spacing.
constexpr float script_pitch = 0.9F;   // Closer lines are parts of a formula, in whatever size.
constexpr float solid_pitch = 1.1F;    // Lines that are closer than this set no measure.
// As ratios.
constexpr float heading_size = 1.25F;    // Type that is so much larger starts a block.
constexpr float paragraph_pitch = 1.3F;  // So does a pitch that is so much wider than the next.

// The cells of a table row come one by one if any of them has several lines.
std::vector<Line> make_lines(std::vector<Row> rows) {
  std::vector<Row> joined;
  for (Row& row : rows) {
    if (!joined.empty() && share_a_row(*joined.back().back(), *row.front()) &&
        row.front()->left >= joined.back().back()->right) {
      joined.back().insert(joined.back().end(), row.begin(), row.end());
    } else {
      joined.push_back(std::move(row));
    }
  }
  return {std::make_move_iterator(joined.begin()), std::make_move_iterator(joined.end())};
}

constexpr float unrelated = std::numeric_limits<float>::max();

// In ems, from one baseline to the next, if `lower` could continue the block of `upper`.
float line_pitch(const Line& upper, const Line& lower) {
  const auto [smaller, larger] = std::minmax(upper.main->size, lower.main->size);
  const float pitch = (lower.main->baseline - upper.main->baseline) / larger;
  const bool related = upper.main->angle == lower.main->angle && pitch > lowest_pitch &&
                       pitch < widest_pitch &&
                       (larger < heading_size * smaller || pitch < script_pitch) &&
                       lower.left < upper.right + larger && upper.left < lower.right + larger;
  return related ? pitch : unrelated;
}

}  // namespace

Line::Line(Row spans)
    : row(std::move(spans)),
      main(*std::ranges::max_element(row, {}, [](const Span* s) { return s->glyphs.size(); })),
      left(std::ranges::min(row, {}, &Span::left)->left),
      right(std::ranges::max(row, {}, &Span::right)->right) {}

std::vector<Block> make_blocks(std::vector<Row> rows) {
  std::vector<Line> lines = make_lines(std::move(rows));
  std::vector<float> pitches(lines.size() + 1, unrelated);  // Above each line.
  for (std::size_t at = 1; at < lines.size(); ++at) {
    pitches[at] = line_pitch(lines[at - 1], lines[at]);
  }
  std::vector<Block> blocks;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (pitches[at] == unrelated ||
        pitches[at] / paragraph_pitch >
            std::max(std::min(pitches[at - 1], pitches[at + 1]), solid_pitch)) {
      blocks.emplace_back();
    }
    blocks.back().lines.push_back(std::move(lines[at]));
  }
  for (Block& block : blocks) {
    int lead = 0;
    for (const Line& line : block.lines) lead += right_to_left_lead(line.row);
    for (Line& line : block.lines) line.words = words_of(line.row, lead > 0);
  }
  return blocks;
}

std::vector<Block> blocks_as_read(const Spans& spans) {
  std::map<int, std::pair<std::size_t, Spans>> by_angle;
  for (const Span* span : spans) {
    auto& [glyphs, group] = by_angle[span->angle];
    glyphs += span->glyphs.size();
    group.push_back(span);
  }
  const auto commonest =
      std::ranges::max_element(by_angle, {}, [](const auto& entry) { return entry.second.first; });
  Spans body = std::move(commonest->second.second);
  by_angle.erase(commonest);
  std::vector<Spans> others;
  if (Spans watermarks = take_watermarks(body); !watermarks.empty()) {
    others.push_back(std::move(watermarks));
  }
  for (auto& [angle, group] : by_angle) others.push_back(std::move(group.second));
  std::vector<Block> main = make_blocks(rows_as_read(std::move(body), spans.size()));
  if (others.empty()) return main;

  std::map<std::uint32_t, std::size_t> place_after_rank;
  std::multimap<std::size_t, Block> placed;
  for (Block& block : main) {
    for (const Line& line : block.lines)
      place_after_rank[line.row.front()->rank] = placed.size() + 1;
    placed.emplace(placed.size() + 1, std::move(block));
  }
  for (Spans& group : others) {
    std::size_t place = 0;  // Never goes back, so that the blocks keep their own order.
    for (Block& block : make_blocks(rows_as_read(std::move(group), spans.size()))) {
      const auto after = place_after_rank.upper_bound(block.lines.front().row.front()->rank);
      if (after != place_after_rank.begin()) place = std::max(place, std::prev(after)->second);
      placed.emplace(place, std::move(block));
    }
  }
  std::vector<Block> blocks;
  for (auto& [place, block] : placed) blocks.push_back(std::move(block));
  return blocks;
}

}  // namespace spool::worker::layout
