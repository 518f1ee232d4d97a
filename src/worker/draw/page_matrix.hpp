#pragma once

#include "worker/pdfium/calls.hpp"

namespace spool::worker {

class LoadedPage;

/// From the page's own coordinates to the pixels of a picture of all of it, with this size.
pdfium::Matrix page_to_pixels(pdfium::Page* page, int width, int height, int quarter_turns);

/// From the page's own coordinates to points from its top left, as it is shown after these turns.
pdfium::Matrix matrix_to_shown_points(const LoadedPage& page, int quarter_turns);

/// Likewise, but blind to /UserUnit, as PDFium is.
pdfium::Matrix matrix_to_shown_points(pdfium::Page* page, int quarter_turns);

/// Likewise for a page that is not loaded, from its crop box and its own turns.
pdfium::Matrix matrix_to_shown_points(const pdfium::Rect& box, int quarter_turns);

/// The matrix with which FPDF_RenderPageBitmapWithMatrix puts everything where
/// FPDF_RenderPageBitmap does for this size and these turns, down to the rounding of floats.
pdfium::Matrix matrix_for_whole_page(pdfium::Page* page, int width, int height, int quarter_turns);

}  // namespace spool::worker
