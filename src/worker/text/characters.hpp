#pragma once

#include <vector>

#include "worker/layout/glyphs.hpp"
#include "worker/text/objects.hpp"

namespace spool::worker {

/// A glyph with what PDFium knows of its source.
struct PageGlyph {
  layout::Glyph glyph{};
  const PlacedObject* object = nullptr;
  pdfium::Font* font = nullptr;
  bool invisible = false;    ///< Drawn with no ink, as OCR text is.
  bool gap_follows = false;  ///< PDFium sees the end of a word here, where no space is drawn.
  bool unmapped = false;     ///< Its text is the font's own code, which may mean anything.
};

/// Such a font draws its glyphs with page operators, and has no font program.
bool is_type3(pdfium::Font* font);

/// The glyphs of these objects of a page, in the order of drawing.
/// Throws Failure.
std::vector<PageGlyph> read_glyphs(pdfium::Page* page, const std::vector<PlacedObject>& texts,
                                   const pdfium::Matrix& to_shown);

}  // namespace spool::worker
