#include "worker/text/page/artwork.hpp"

namespace spool::worker {

layout::Artwork read_artwork(const PageObjects& objects, const layout::Box& bounds) {
  layout::Artwork artwork{.page = bounds};
  for (const PlacedObject& image : objects.images) {
    const layout::Box shown = intersection(intersection(image.bounds, image.clip), bounds);
    if (!shown.empty()) artwork.images.push_back(shown);
  }
  return artwork;
}

}  // namespace spool::worker
