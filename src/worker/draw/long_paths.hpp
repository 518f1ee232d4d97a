#pragma once

#include "worker/pdfium/calls.hpp"

namespace spool::worker {

/// PDFium moves any point that lies further than this from a bitmap's corner, in pixels.
inline constexpr int coordinate_limit = 32000;

/// Moving a far end bends a slanted line or a curve. This cuts those of the page's paths into short
/// pieces, so that only pieces that are out of view get bent. It changes the page's objects, which
/// then suit only this matrix. A second call does nothing more.
void split_long_paths(pdfium::Page* page, const pdfium::Matrix& to_pixels, pdfium::Size pixels);

}  // namespace spool::worker
