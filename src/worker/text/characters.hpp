#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "worker/layout/glyphs.hpp"
#include "worker/pdfium/fonts.hpp"
#include "worker/text/objects.hpp"

namespace spool::worker {

/// A glyph with what PDFium knows of its source.
struct PageGlyph {
  layout::Glyph glyph{};
  const PlacedObject* object = nullptr;
  std::shared_ptr<const PageFont> font{};  ///< Owns `glyph.font`.
  bool invisible = false;                  ///< Drawn with no ink, as OCR text is.
  bool gap_follows = false;  ///< PDFium sees the end of a word here, where no space is drawn.
  bool unmapped = false;     ///< Its text is the font's own code, which may mean anything.
  bool overlaps = false;     ///< Its object may only repeat another. See drop_overprints().
};

/// How far a box reaches past the glyph's origin, along its baseline.
float reach_of(const layout::Box& box, const layout::Glyph& glyph);

bool has_ink(const layout::Glyph& glyph);

/// Calls `visit` with the glyphs of each text object in turn.
void for_each_object(std::vector<PageGlyph>& glyphs, auto&& visit) {
  for (std::size_t first = 0, last = 0; first < glyphs.size(); first = last) {
    while (last < glyphs.size() && glyphs[last].object == glyphs[first].object) ++last;
    visit(std::span(glyphs).subspan(first, last - first));
  }
}

/// The glyphs of these objects of a page, in the order of drawing.
/// Throws Failure.
std::vector<PageGlyph> read_glyphs(pdfium::Page* page, const std::vector<PlacedObject>& texts,
                                   const pdfium::Matrix& to_shown);

}  // namespace spool::worker
