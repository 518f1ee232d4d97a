#pragma once

#include <cstdint>
#include <vector>

#include "worker/layout/geometry.hpp"
#include "worker/pdfium/page.hpp"

namespace spool::worker {

/// Something that a page draws, itself or in a form XObject at any depth. Its matrix and boxes lead
/// to points on the page as it is shown.
struct PlacedObject {
  pdfium::Object* handle = nullptr;
  pdfium::Matrix matrix{};  ///< From the object's own space.
  layout::Box bounds{};
  layout::Box clip{};                   ///< Nothing outside it shows.
  pdfium::Mark* actual_text = nullptr;  ///< Marked content whose text replaces the object's.
  std::uint32_t annotation = 0;         ///< As in layout::Glyph.
  std::uint32_t field = 0;              ///< A number for the flattened field that it is in, or 0.
  std::uint32_t order = 0;              ///< Of drawing, among objects of all kinds.
  bool layer_off = false;               ///< Only texts are listed in a layer that is switched off.
  bool may_be_cut_out = false;  ///< Of a text: a clip that is no rectangle may remove some of it.
};

struct PlacedPath : PlacedObject {
  int fill = 0;  ///< 0, or one of PDFium's fill modes.
  bool stroked = false;
};

/// A check box or a radio button that has been flattened. Its `bounds` are those of its widget.
struct PlacedBox : PlacedObject {
  bool ticked = false;
};

/// What a page draws, each kind in that order.
struct PageObjects {
  std::vector<PlacedObject> texts{};
  std::vector<PlacedObject> images{};
  std::vector<PlacedObject> shadings{};
  std::vector<PlacedPath> paths{};
  std::vector<PlacedBox> boxes{};
};

/// `to_shown` leads from the page's own coordinates to those of `bounds`, which clips everything.
PageObjects list_objects(const LoadedPage& page, const pdfium::Matrix& to_shown,
                         const layout::Box& bounds);

/// Likewise for a page that is only sampled, with the layers that are off too.
PageObjects list_all_objects(pdfium::Page* page, const pdfium::Matrix& to_shown,
                             const layout::Box& bounds);

/// Likewise for the children of one form, each of which is taken to be an annotation.
PageObjects list_annotation_objects(pdfium::Object* form, const pdfium::Matrix& to_shown,
                                    const layout::Box& bounds);

/// An image with fewer dots per inch shows no writing of a usual size.
inline constexpr float least_legible_dpi = 40;

/// The image's resolution in dots per inch, or 0.
float resolution_of(const PlacedObject& image);

}  // namespace spool::worker
