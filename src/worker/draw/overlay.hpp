#pragma once

#include <span>

#include <spool/pdf/parts.hpp>

#include "image/bitmap.hpp"
#include "protocol/geometry.hpp"

namespace spool::worker {

/// Draws blocks in the colours of their kinds, with their cells and their numbers from 1, over the
/// layout's output. `shown` is the size of the turned page, in the points of the blocks.
void draw_overlay(std::span<const pdf::Block> blocks, protocol::PageSize shown,
                  const protocol::Layout& layout, const image::Bitmap& bitmap);

}  // namespace spool::worker
