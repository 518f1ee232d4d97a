#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "worker/layout/geometry.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker {

/// A text or an image on a page, or in a form XObject at any depth. Its matrix and boxes lead to
/// points on the page as it is shown.
struct PlacedObject {
  pdfium::Object* handle = nullptr;
  pdfium::Matrix matrix{};  ///< From the object's own space.
  layout::Box bounds{};
  layout::Box clip{};  ///< Nothing outside it shows. Empty in a layer that is switched off.
  pdfium::Mark* actual_text = nullptr;  ///< Marked content whose text replaces the object's.
  std::uint32_t annotation = 0;         ///< As in layout::Glyph.
};

/// What a page draws, in that order.
struct PageObjects {
  std::vector<PlacedObject> texts{};
  std::vector<PlacedObject> images{};
  std::size_t letter_shapes = 0;  ///< Filled paths that are as small and as intricate as letters.
};

/// `to_shown` leads from the page's own coordinates to those of `bounds`, which clips everything.
PageObjects list_objects(pdfium::Page* page, const pdfium::Matrix& to_shown,
                         const layout::Box& bounds);

/// Likewise for the children of one form, each of which is taken to be an annotation.
PageObjects list_annotation_objects(pdfium::Object* form, const pdfium::Matrix& to_shown,
                                    const layout::Box& bounds);

}  // namespace spool::worker
