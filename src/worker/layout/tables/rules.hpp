#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "worker/layout/artwork.hpp"
#include "worker/layout/tables/frame.hpp"

namespace spool::worker::layout {

/// In points. Rules that come this near each other meet.
inline constexpr float rule_reach = 3;

struct Interval {
  float from = 0;
  float to = 0;

  float length() const { return to - from; }
  float middle() const { return (from + to) / 2; }
};

/// Sorts them, and unites those that are no more than `gap` apart.
void unite_intervals(std::vector<Interval>& intervals, float gap);

/// A level or upright line: a drawn one with its pieces joined, or an edge between two colours.
struct Rule : Interval {
  float at = 0;
  std::size_t lattice = 0;  ///< Its index in the Ruling.
};

/// Rules that meet one another. It may be a single rule.
struct Lattice {
  Box box{};
  int levels = 0;
  int uprights = 0;
  int inner_levels = 0;  ///< Those that are not at the edge of the box.
  int inner_uprights = 0;

  bool is_grid() const { return inner_levels > 0 && inner_uprights > 0; }
};

/// All rules of a page, in a frame.
struct Ruling {
  Ruling(const Artwork& artwork, const Frame& frame);

  std::vector<Rule> levels;  ///< By `at`.
  std::vector<Rule> uprights;
  std::vector<Lattice> lattices;
};

/// Those of the sorted rules whose `at` lies in the interval, or within reach of it.
std::span<const Rule> rules_at(std::span<const Rule> rules, Interval interval);

/// What parts two columns or two rows: white space, or rules along some or all of its length.
struct Border : Interval {
  std::vector<Interval> ruled{};  ///< In order, and apart.

  float ruled_length() const;
  bool is_ruled_at(float place) const;
  /// The rule that passes there, or null.
  const Interval* rule_at(float place) const;
};

/// Takes sorted rules. Those that lie less than `gap` apart, as double rules do, make one border.
std::vector<Border> borders_of(std::span<const Rule> rules, float gap);

/// How many of the sorted borders lie before `place`.
std::size_t borders_before(std::span<const Border> borders, float place);

}  // namespace spool::worker::layout
