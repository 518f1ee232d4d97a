#include "worker/layout/tables/rules.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <optional>

#include "worker/layout/box_tree.hpp"

namespace spool::worker::layout {
namespace {

// In points.
constexpr float same_rule = 1;          // Pieces of one rule lie no further off its line.
constexpr float widest_dash_gap = 3;    // The rules under two spanning heads are further apart.
constexpr float least_rule_length = 5;  // Less than the lowest row.

// The pieces that lie on one line and nearly touch become one rule.
std::vector<Rule> joined_rules(std::vector<Rule> pieces) {
  std::ranges::sort(pieces, {}, &Rule::at);
  std::vector<Rule> rules;
  std::vector<Interval> line;
  for (auto first = pieces.begin(); first != pieces.end();) {
    const auto last = std::find_if(
        first, pieces.end(), [&](const Rule& piece) { return piece.at > first->at + same_rule; });
    line.assign(first, last);
    unite_intervals(line, widest_dash_gap);
    for (const Interval& interval : line) {
      if (interval.length() >= least_rule_length)
        rules.push_back({interval, (first->at + last[-1].at) / 2});
    }
    first = last;
  }
  return rules;
}

// An edge counts where the colour changes. Word processors shade one cell with many rectangles.
void add_edges(const std::vector<Fill>& fills, const Frame& frame, std::vector<Rule>& levels,
               std::vector<Rule>& uprights) {
  constexpr float step = 0.3F;  // In points: over a gap left by rounding, but not over a hairline.
  std::vector<Box> boxes;
  boxes.reserve(fills.size());
  for (const Fill& fill : fills) boxes.push_back(frame.from_page(fill.box));
  const BoxTree tree(boxes);
  const auto colour_at = [&](Point point) {
    std::uint32_t colour = 0xFFFFFF;
    tree.search(box_at(point), [&](std::size_t at) {
      colour = fills[at].colour;
      return false;
    });
    return colour;
  };
  const auto differ = [&](Point point, Point across) {
    return colour_at(point + across) != colour_at(point - across);
  };
  for (const Box& box : boxes) {
    if (std::max(box.width(), box.height()) < least_rule_length) continue;
    for (const float y : {box.top, box.bottom}) {
      if (differ({box.centre().x, y}, {0, step})) levels.push_back({{box.left, box.right}, y});
    }
    for (const float x : {box.left, box.right}) {
      if (differ({x, box.centre().y}, {step, 0})) uprights.push_back({{box.top, box.bottom}, x});
    }
  }
}

// For each box, the first of those that it is connected to. Only a level and an upright connect.
std::vector<std::size_t> connect(const std::vector<Box>& levels, const std::vector<Box>& uprights) {
  constexpr int most_crossings = 24;  // For one rule. The others are connected through these.
  std::vector<std::size_t> parents(levels.size() + uprights.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](std::size_t at) {
    while (parents[at] != at) at = parents[at] = parents[parents[at]];
    return at;
  };
  const auto cross = [&](const std::vector<Box>& these, std::size_t first,
                         const std::vector<Box>& others, std::size_t first_other) {
    const BoxTree tree(others);
    for (std::size_t at = 0; at < these.size(); ++at) {
      int crossings = 0;
      tree.search(grown(these[at], rule_reach), [&](std::size_t other) {
        const auto [low, high] = std::minmax({root(first + at), root(first_other + other)});
        parents[high] = low;
        return ++crossings < most_crossings;
      });
    }
  };
  cross(levels, 0, uprights, levels.size());
  cross(uprights, levels.size(), levels, 0);
  for (std::size_t at = 0; at < parents.size(); ++at) parents[at] = root(at);
  return parents;
}

}  // namespace

void unite_intervals(std::vector<Interval>& intervals, float gap) {
  std::ranges::sort(intervals, {}, &Interval::from);
  std::size_t count = 0;
  for (const Interval next : intervals) {
    if (count > 0 && next.from <= intervals[count - 1].to + gap) {
      intervals[count - 1].to = std::max(intervals[count - 1].to, next.to);
    } else {
      intervals[count++] = next;
    }
  }
  intervals.resize(count);
}

Ruling::Ruling(const Artwork& artwork, const Frame& frame) {
  constexpr float most_oblong_dot = 2;  // As a ratio. A dot may be part of a rule either way.
  for (const Box& drawn : artwork.rules) {
    const Box box = frame.from_page(drawn);
    if (most_oblong_dot * box.width() >= box.height()) {
      levels.push_back({{box.left, box.right}, box.centre().y});
    }
    if (most_oblong_dot * box.height() >= box.width()) {
      uprights.push_back({{box.top, box.bottom}, box.centre().x});
    }
  }
  add_edges(artwork.fills, frame, levels, uprights);
  levels = joined_rules(std::move(levels));
  uprights = joined_rules(std::move(uprights));

  std::vector<Box> across;
  std::vector<Box> down;
  for (const Rule& rule : levels) across.push_back({rule.from, rule.at, rule.to, rule.at});
  for (const Rule& rule : uprights) down.push_back({rule.at, rule.from, rule.at, rule.to});
  const std::vector<std::size_t> firsts = connect(across, down);
  const auto rule = [&](std::size_t at) -> Rule& {
    return at < levels.size() ? levels[at] : uprights[at - levels.size()];
  };
  for (std::size_t at = 0; at < firsts.size(); ++at) {
    const Box& box = at < levels.size() ? across[at] : down[at - levels.size()];
    if (firsts[at] == at) lattices.push_back({box});
    rule(at).lattice = firsts[at] == at ? lattices.size() - 1 : rule(firsts[at]).lattice;
    Lattice& lattice = lattices[rule(at).lattice];
    lattice.box = united(lattice.box, box);
  }
  constexpr float rim = 2 * rule_reach;  // A double frame or a shadow lies within it.
  for (const Rule& level : levels) {
    Lattice& lattice = lattices[level.lattice];
    ++lattice.levels;
    if (level.at > lattice.box.top + rim && level.at < lattice.box.bottom - rim) {
      ++lattice.inner_levels;
    }
  }
  for (const Rule& upright : uprights) {
    Lattice& lattice = lattices[upright.lattice];
    ++lattice.uprights;
    if (upright.at > lattice.box.left + rim && upright.at < lattice.box.right - rim) {
      ++lattice.inner_uprights;
    }
  }
}

std::span<const Rule> rules_at(std::span<const Rule> rules, Interval interval) {
  const auto first = std::ranges::lower_bound(rules, interval.from - rule_reach, {}, &Rule::at);
  return {first,
          std::ranges::upper_bound(first, rules.end(), interval.to + rule_reach, {}, &Rule::at)};
}

const Interval* Border::rule_at(float place) const {
  const auto found = std::ranges::lower_bound(ruled, place, {}, &Interval::to);
  return found != ruled.end() && found->from <= place ? &*found : nullptr;
}

float Border::ruled_length() const {
  float length = 0;
  for (const Interval& rule : ruled) length += rule.length();
  return length;
}

bool Border::is_ruled_at(float place) const { return rule_at(place) != nullptr; }

std::vector<Border> borders_of(std::span<const Rule> rules, float gap) {
  std::vector<Border> borders;
  for (const Rule& rule : rules) {
    if (borders.empty() || rule.at - borders.back().to >= gap)
      borders.push_back({{rule.at, rule.at}});
    borders.back().to = rule.at;
    borders.back().ruled.push_back(rule);
  }
  for (Border& border : borders) unite_intervals(border.ruled, rule_reach);
  return borders;
}

std::size_t borders_before(std::span<const Border> borders, float place) {
  return static_cast<std::size_t>(std::ranges::lower_bound(borders, place, {}, &Border::middle) -
                                  borders.begin());
}

}  // namespace spool::worker::layout
