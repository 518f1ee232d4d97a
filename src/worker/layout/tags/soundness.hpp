#pragma once

#include <span>
#include <vector>

#include "worker/layout/tags/passages.hpp"

// Where the page contradicts the tree. All of these take passages that have their lines.

namespace spool::worker::layout {

/// Whether the running text never goes back up its column.
bool is_order_sound(std::span<const Passage* const> passages);

/// Whether the tree makes a paragraph of each line. The passages are in the order of geometry.
bool tags_each_line(std::span<const Passage* const> passages);

/// Whether a paragraph or a figure holds much more than that.
bool is_too_coarse(const Passage& passage);

/// Whether `next` is the rest of `first`: of a heading, of a piece of code, or of its line.
bool goes_on_in(const Passage& first, const Passage& next);

}  // namespace spool::worker::layout
