#pragma once

// PDFium spends most of a scanned page on scaling its image, so spool draws such images itself, and
// lets PDFium draw what lies under and over them. It decodes JPEG, Flate and faxes row by row, and
// JBIG2 that is one generic region. PDFium decodes the rest, and spool only scales it.
//
// An image stays with PDFium if there is any doubt about it, or nothing to gain:
// - It is in CMYK, is inline, is damaged, has a colour key, a matte or a mask of over 4 MiB, is a
//   JPEG that a pattern might share, or is a stencil on a page with patterns.
// - PDFium would decode it for us, and that takes more memory than drawing it. A black and white
//   image may take 4 MiB more.
// - It is slanted, transparent or hidden, or has a clip that is no rectangle, a transfer function
//   or a default colour space.
// - The page has few image pixels for its other content, a later object that may blend, or an
//   annotation that is no link.
// - The job is a tile or a crop, or the file has a damaged cross-reference table.
// - The processor has no vectors, or PDFium fails the self-test at a worker's first large image.
//
// PDFium has no call that shows most of these, so survey.hpp reads them with the object parser.

#include <cstddef>

#include "worker/images/passes.hpp"
#include "worker/pdfium/page.hpp"

namespace spool::worker {

/// Draws a page's large images several times as fast as PDFium, with the same pixels. Any image
/// for which that is not certain stays with PDFium.
class LargeImages {
 public:
  /// `wherever_possible` is for tests, since it may cost time.
  enum class Use { never, where_better, wherever_possible };

  /// `never` if SPOOL_FAST_IMAGES is "off".
  static Use use_from_environment();

  explicit LargeImages(Use use) : use_(use) {}

  /// Draws the page, if need be in one plain pass.
  void draw(LoadedPage& page, const images::Sheet& sheet);

  /// How many pages had candidates, and how many images it has not left to PDFium.
  std::size_t pages_tried() const noexcept { return pages_tried_; }
  std::size_t taken() const noexcept { return taken_; }

 private:
  images::Outline choose(LoadedPage& page, const images::Sheet& sheet) const;

  Use use_;
  std::size_t pages_tried_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace spool::worker
