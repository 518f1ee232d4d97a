#pragma once

#include <cstddef>
#include <vector>

#include "worker/layout/spans.hpp"

// The white space of a region: across it between bands, and down it in gutters.

namespace spool::worker::layout {

/// A strip across the whole region, with white space above and below it. It is one line, or lines
/// that overlap in height, or a stretch in which two texts run on side by side.
struct Band {
  Spans spans{};  ///< From left to right.
  float top = 0;
  float bottom = 0;
};

/// White space that runs down through the bands from `first` up to `last`, with text on both sides.
struct Gutter {
  float left = 0;
  float right = 0;
  std::size_t first = 0;
  std::size_t last = 0;  ///< One past the end.
};

/// From top to bottom.
std::vector<Band> find_bands(Spans spans);

/// The tallest first.
std::vector<Gutter> find_gutters(const std::vector<Band>& bands);

/// The index of the band that holds a span.
std::size_t band_of(const Span& span, const std::vector<Band>& bands);

}  // namespace spool::worker::layout
