#pragma once

#include "worker/layout/artwork.hpp"
#include "worker/text/objects.hpp"

namespace spool::worker {

/// What shows of a page's paths and images within `bounds`.
layout::Artwork read_artwork(const PageObjects& objects, const layout::Box& bounds);

}  // namespace spool::worker
