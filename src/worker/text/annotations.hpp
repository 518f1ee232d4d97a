#pragma once

#include <vector>

#include "worker/pdfium/page.hpp"
#include "worker/text/characters.hpp"

namespace spool::worker {

/// The text that a page's annotations show: filled fields, typed notes, stamps and the like.
///
/// PDFium lists characters only for a page's content. So this copies the page, and has PDFium merge
/// the annotations into the copy's content. A page with no such annotation costs nothing.
class AnnotationText {
 public:
  AnnotationText(const LoadedPage& page, const pdfium::Matrix& to_shown, const layout::Box& bounds);

  /// They point into this object.
  const std::vector<PageGlyph>& glyphs() const { return glyphs_; }

 private:
  pdfium::Owned<pdfium::Document> document_;
  pdfium::Owned<pdfium::Page> copy_;  // Must go before its document.
  PageObjects objects_;
  std::vector<PageGlyph> glyphs_;
};

}  // namespace spool::worker
