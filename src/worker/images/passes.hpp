#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "image/bitmap.hpp"
#include "worker/images/placement.hpp"
#include "worker/images/twin.hpp"

namespace spool::worker::images {

/// All of a page, on one bitmap.
struct Sheet {
  image::Bitmap bitmap{};
  pdfium::Matrix page_to_pixels{};
  pdfium::Matrix page_to_points{};  ///< From the top left of the page as it is shown.
  bool annotations = true;
  /// Makes PDFium draw the objects that are switched on, and the annotations if it is the `last`.
  std::function<void(bool last)> draw_pass{};
  /// Throws if the page is no longer wanted.
  std::function<void()> poll{};
};

/// Draws the page: those candidates that qualify by itself, and what lies between them by PDFium.
/// Returns those that it took, in order.
std::vector<pdfium::Object*> draw_in_passes(pdfium::Page* page, int page_index, const Sheet& sheet,
                                            const Outline& outline, Twin& twin,
                                            bool only_if_better);

}  // namespace spool::worker::images
