#pragma once

#include "worker/pdfium/calls.hpp"

namespace spool::worker {

/// PDFium leaves out a line, a polygon or a polyline that has no appearance stream. This gives each
/// one, which lasts for as long as the document is loaded.
void make_lines_drawable(pdfium::Page* page);

/// After a page has been drawn with its annotations: whether one was left out, in whole or in part.
bool misses_an_annotation(pdfium::Page* page);

}  // namespace spool::worker
