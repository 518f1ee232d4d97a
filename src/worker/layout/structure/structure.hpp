#pragma once

#include <functional>
#include <vector>

#include "worker/layout/artwork.hpp"
#include "worker/layout/page/blocks.hpp"
#include "worker/layout/structure/profile.hpp"

namespace spool::worker::layout {

/// Where a page stands in its document.
struct PagePlace {
  Box paper{};  ///< The whole page, whatever part of it is taken.
  int index = 0;
  std::function<const Profile&()> profile{};  ///< Called only on need. None for a page on its own.
};

/// Gives each block its kind and level. It splits and joins neighbours, and adds figures, but keeps
/// every line, and their order. Tables and tagged blocks stay as they are, but that a tagged
/// paragraph may turn out a title, a caption or the like. Gives what the page tells of its
/// document.
PageSurvey find_structure(std::vector<Block>& blocks, const Artwork& artwork,
                          const PagePlace& place);

}  // namespace spool::worker::layout
