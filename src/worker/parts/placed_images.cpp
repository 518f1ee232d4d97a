#include "worker/parts/placed_images.hpp"

#include "worker/text/objects.hpp"

namespace spool::worker {

std::vector<pdf::PlacedImage> read_placed_images(const PageView& view) {
  std::vector<pdf::PlacedImage> images;
  const PageObjects objects = list_objects(view.page, view.to_shown, view.part);
  for (const PlacedObject& image : objects.images) {
    const layout::Box box = intersection(view.part, intersection(image.bounds, image.clip));
    unsigned columns = 0;
    unsigned rows = 0;
    pdfium::FPDFImageObj_GetImagePixelSize(image.handle, &columns, &rows);
    const auto width = static_cast<int>(columns);
    const auto height = static_cast<int>(rows);
    if (box.empty() || width <= 0 || height <= 0) continue;
    images.push_back({bounds_of(box), width, height, resolution_of(image)});
  }
  return images;
}

}  // namespace spool::worker
