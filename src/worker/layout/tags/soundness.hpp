#pragma once

#include <span>
#include <vector>

#include "worker/layout/tags/portions.hpp"

// Where the page contradicts the tree. All of these take portions that have their lines.

namespace spool::worker::layout {

/// Whether the running text never goes back up its column.
bool is_order_sound(std::span<const Portion* const> portions);

/// Whether the tree makes a paragraph of each line, or mixes line numbers into them. The portions
/// are in the order of geometry.
bool mistakes_paragraphs(std::span<const Portion* const> portions);

/// Whether a paragraph or a figure holds much more than that.
bool is_too_coarse(const Portion& portion);

/// Whether `next` is the rest of `first`: of a heading, of a piece of code, or of its line.
bool goes_on_in(const Portion& first, const Portion& next);

}  // namespace spool::worker::layout
