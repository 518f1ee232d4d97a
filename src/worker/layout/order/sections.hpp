#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "worker/layout/order/gutters.hpp"

namespace spool::worker::layout {

/// The bands that a gutter runs through, and how to read them.
struct Section {
  enum class Reading {
    columns,  ///< Two parts, one on each side of the gutter.
    stacked,  ///< Parts one under another, such as table rows whose cells may have several lines.
    lines,    ///< One part, to be read across line by line.
  };
  Reading reading = Reading::lines;
  std::size_t first = 0;
  std::size_t last = 0;           ///< One past the end.
  std::vector<Spans> parts{};     ///< In reading order.
  bool drawn_by_columns = false;  ///< The file does not go back and forth across the gutter.
};

/// Tells columns from tables, by the text on both sides and by the order in which it is drawn.
/// Gives nothing if the gutter means nothing.
std::optional<Section> section_at(Gutter gutter, const std::vector<Band>& bands);

}  // namespace spool::worker::layout
