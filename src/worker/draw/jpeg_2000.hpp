#pragma once

#include "worker/pdfium/page.hpp"

namespace spool::worker {

/// PDFium decodes a JPEG 2000 image at the size of the bitmap or of the transparency group that it
/// goes onto, and leaves it out if it has too few wavelet levels for that. This has such images
/// decoded at a size that they allow, which PDFium keeps with the page and then uses.
void decode_shallow_jpeg_2000(LoadedPage& page, const pdfium::Matrix& page_to_bitmap,
                              pdfium::Size bitmap);

}  // namespace spool::worker
