#pragma once

#include "image/bitmap.hpp"

namespace spool::worker {

/// Prepares a picture for being cut to one bit at middle grey. A hairline that falls between two
/// rows or columns of pixels is lighter than that in both, and would vanish. This makes the darker
/// of the two black, for lines of at least 16 pixels.
void darken_thin_rules(const image::Bitmap& bitmap);

}  // namespace spool::worker
